#pragma once

#include <optional>
#include <string>
#include <vector>

#include "../corpus/methods.hpp"
#include "errors.hpp"
#include "search_index.hpp"

namespace devknowledge::testing {

/// The documents, and the service's methods on them. Not thread-safe.
class Library {
 public:
  explicit Library(bool name_missing) : name_missing_(name_missing) {}

  /// Fills in what FakeService::add() promises. The name must be a resource name already.
  void add(Document document, Timestamp now);
  bool remove(const std::string& name);
  const Corpus& corpus() const { return corpus_; }

  Result<Reply> run(const DocumentsQuery& query) const;
  Result<Reply> run(const SearchQuery& query);
  Result<Reply> run(const AnswerQuery& query);

  template <class OtherQuery>
  Result<Reply> run(const OtherQuery& /*query*/) const {
    return service_error(StatusCode::Unimplemented, "Tools are served only over MCP.");
  }

 private:
  corpus::FindPassages finder();

  bool name_missing_;
  Corpus corpus_;
  std::optional<SearchIndex> index_;  // Built by the first search after a change.
};

}  // namespace devknowledge::testing
