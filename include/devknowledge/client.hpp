#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "devknowledge/call_options.hpp"
#include "devknowledge/client_options.hpp"
#include "devknowledge/future.hpp"
#include "devknowledge/models.hpp"
#include "devknowledge/range.hpp"
#include "devknowledge/requests.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

namespace detail {
class Engine;
}

/// How far Client::batch_get_each() has come, counting the result that it comes with.
struct Progress {
  std::size_t done = 0;  ///< So the result is for the name at index `done - 1`.
  std::size_t failed = 0;
  std::size_t total = 0;
};

/// The Developer Knowledge client: a cheap, thread-safe handle. Copies share one connection, cache
/// and quota. Dropping the last copy cancels what is pending, and is safe inside a callback. A
/// blocking call counts as a copy until it returns.
///
/// Errors are values. Bad input fails with INVALID_ARGUMENT and spends no quota; so does an option
/// that the transport cannot express, with UNIMPLEMENTED. A cached result is free. A blocking call
/// made inside a callback fails with FAILED_PRECONDITION, as does any call in a forked child.
/// Each `_async` twin returns at once, and otherwise behaves as the blocking call does.
class Client {
 public:
  /// Reads the environment and any credentials file, and does no network I/O.
  /// @{
  Client();
  explicit Client(ClientOptions options);
  /// @}

  // A move copies, so that there is no empty client.
  Client(const Client&) = default;
  Client& operator=(const Client&) = default;

  /// OK, or the fault in the settings or credentials with which every call fails.
  Status status() const;

  /// Whether the client sends no credentials, because it found none or was given
  /// Credentials::none(). It then shares the limits of its IP address, and gets no answers.
  bool anonymous() const;

  /// Fetches a document; NOT_FOUND if the service has none of that name. Costs at most one document
  /// request, which concurrent calls share, and more only to isolate a missing name.
  /// @{
  Result<Document> get(GetRequest request, const CallOptions& options = {}) const;
  Future<Document> get_async(GetRequest request, const CallOptions& options = {}) const;
  /// @}

  /// Fetches any number of documents: one result for each name, in order. Costs one document
  /// request for 20 names, and about five more for each missing name.
  /// @{
  std::vector<Result<Document>> batch_get(BatchGetRequest request,
                                          const CallOptions& options = {}) const;
  Future<std::vector<Result<Document>>> batch_get_async(BatchGetRequest request,
                                                        const CallOptions& options = {}) const;
  /// @}

  /// As batch_get(), but hands over each result in order, on this thread, and holds only a few
  /// hundred at a time. `each` may block and may use the client. An error of Scope::Client
  /// fails the rest of the list without more requests. Returns the final Progress.
  Progress batch_get_each(BatchGetRequest request,
                          const std::function<void(Result<Document>, const Progress&)>& each,
                          const CallOptions& options = {}) const;

  /// The hits, best first, fetched as they are needed. A page that fails gives one error, which
  /// ends the range. Costs one search request for 100 hits.
  Range<DocumentChunk> search(SearchRequest request, const CallOptions& options = {}) const;
  /// All the hits that search() would give, or its error. Set a limit on the request.
  Future<std::vector<DocumentChunk>> search_async(SearchRequest request,
                                                  const CallOptions& options = {}) const;

  /// One page of hits. Costs one search request.
  /// @{
  Result<SearchPage> search_page(SearchRequest request, const CallOptions& options = {}) const;
  Future<SearchPage> search_page_async(SearchRequest request,
                                       const CallOptions& options = {}) const;
  /// @}

  /// The whole documents behind the top hits (five without a limit), best first and each once. A
  /// page that is gone fails alone. The request's mask is not used. Costs one search request, and
  /// one document request for 20 documents.
  /// @{
  Result<std::vector<Result<Document>>> search_documents(SearchRequest request,
                                                         const CallOptions& options = {}) const;
  Future<std::vector<Result<Document>>> search_documents_async(
      SearchRequest request, const CallOptions& options = {}) const;
  /// @}

  /// A generated answer with citations. Costs one of the day's answers and one search request.
  /// @{
  Result<Answer> answer(AnswerRequest request, const CallOptions& options = {}) const;
  Future<Answer> answer_async(AnswerRequest request, const CallOptions& options = {}) const;
  /// @}

  /// The server's tools. MCP only. Costs no quota, and does not prove the credentials.
  /// @{
  Result<std::vector<Tool>> list_tools(const CallOptions& options = {}) const;
  Future<std::vector<Tool>> list_tools_async(const CallOptions& options = {}) const;
  /// @}

  /// Calls a tool with a JSON object of arguments. MCP only, and never cached. Google's three tools
  /// cost what their typed calls cost.
  /// @{
  Result<ToolResult> call_tool(std::string name, std::string arguments,
                               const CallOptions& options = {}) const;
  Future<ToolResult> call_tool_async(std::string name, std::string arguments,
                                     const CallOptions& options = {}) const;
  /// @}

  /// Proves the credentials with a real call. Costs one search request. UNAUTHENTICATED, at no
  /// cost, for an anonymous() client.
  Status check_credentials(const CallOptions& options = {}) const;

  /// The clock that CallOptions::deadline() is read on. It lives as long as the client.
  const Clock& clock() const;

  /// The options for several calls that make up one job. They share one timeout, which starts now,
  /// and count as made on this thread, wherever they are made.
  CallOptions for_steps(CallOptions options) const;

  /// Counters, and the quota as this client knows it. Does no I/O.
  Stats stats() const;
  /// The quota of all the processes on ClientOptions::store, which it asks on this thread.
  /// FAILED_PRECONDITION without a store that shares quota, or without pacing.
  Result<QuotaReport> shared_quota() const;

 private:
  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
