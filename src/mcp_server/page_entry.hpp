#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "devknowledge/markdown.hpp"
#include "protocol.hpp"

namespace devknowledge::mcp_server {

/// What the reply of `get_documents` says about one name.
class PageEntry {
 public:
  PageEntry(const ToolCall& call, const std::string& name, Result<Document> fetched);

  bool failed() const { return failed_; }
  /// The size of text() if there is room for all of it.
  std::size_t full_size() const { return start_.size() + full_body_.size(); }
  /// `max_bytes` is full_size(), or at least 850.
  std::string text(std::size_t max_bytes) const;

 private:
  enum class Body { None, Outline, Excerpt };

  void add_note(const std::string& note);
  void choose_section(const std::string& wanted);
  void guess_section(const std::string& fragment);
  markdown::SectionLink check_request();

  std::string body(std::size_t max_bytes) const;
  markdown::Excerpt excerpt(std::size_t max_bytes) const;
  std::string outline(std::size_t max_bytes) const;
  std::string sections_to_fetch(const markdown::Excerpt& part, std::size_t max_bytes) const;

  markdown::ExcerptRequest request_;
  markdown::Page page_;
  bool failed_;
  Body body_ = Body::Excerpt;
  std::string url_;
  std::string notes_;
  std::vector<markdown::SectionLink> other_guesses_;
  std::string start_;
  std::string full_body_;
};

}  // namespace devknowledge::mcp_server
