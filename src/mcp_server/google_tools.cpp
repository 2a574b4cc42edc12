#include "google_tools.hpp"

#include <utility>

#include "devknowledge/json.hpp"
#include "devknowledge/utf8.hpp"
#include "text/text.hpp"

namespace devknowledge::mcp_server {
namespace {

ToolReply error_reply(const Status& status) {
  return {.text = status.user_message(), .is_error = true};
}

// An object that ends with a list. `items` are JSON, and `start` is all up to the list's bracket.
ToolReply json_reply(std::string start, const std::vector<std::string>& items) {
  start += '[';
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) start += ',';
    start += items[i];
  }
  return {.text = as_utf8(std::move(start)) + "]}", .is_structured = true};
}

ToolReply google_reply(const SearchPage& page) {
  std::vector<std::string> items;
  items.reserve(page.results.size());
  for (const DocumentChunk& hit : page.results) {
    items.push_back(
        to_json(DocumentChunk{.parent = hit.parent, .id = hit.id, .content = hit.content}));
  }
  return json_reply("{\"results\":", items);
}

ToolReply google_reply(const std::vector<Result<Document>>& pages) {
  std::vector<std::string> items;
  for (const Result<Document>& page : pages) {
    if (!page) return error_reply(page.status());
    items.push_back(to_json(Document{.name = page->name,
                                     .uri = page->uri,
                                     .content = page->content,
                                     .description = page->description,
                                     .title = page->title}));
  }
  return json_reply("{\"documents\":", items);
}

ToolReply google_reply(const Answer& answer) {
  std::vector<std::string> names;
  names.reserve(answer.references.size());
  for (const AnswerReference& source : answer.references) {
    names.push_back(quote(source.chunk().parent));
  }
  return json_reply("{\"answerText\":" + quote(answer.text) + ",\"references\":", names);
}

template <class T>
void reply_when_ready(Future<T> future, const std::function<void(MakeReply)>& done) {
  future.then([done](Result<T> result) {
    done([result = std::move(result)] {
      return result ? google_reply(*result) : error_reply(result.status());
    });
  });
}

}  // namespace

const ServerSpec& google_server() {
  static const ServerSpec server{
      "devknowledge",
      "Google's developer documentation. Start with search_documents.",
      {{ToolName::SearchDocuments,
        "Searches Google's developer documentation. Each result's \"parent\" names its page.",
        {{Argument::Query, "What to look for."}}},
       {ToolName::GetDocuments,
        "Gives whole pages.",
        {{Argument::Names, "Document names, such as a search result's \"parent\"."}}},
       {ToolName::AnswerQuery,
        "Generates an answer from the documentation. There are few answers a day.",
        {{Argument::Query, "The question."}}}}};
  return server;
}

void start_google_tool(const Client& client, const ToolCall& call, const CallOptions& options,
                       const std::function<void(MakeReply)>& done) {
  switch (call.tool) {
    case ToolName::SearchDocuments:
      return reply_when_ready(client.search_page_async(call.query, options), done);
    case ToolName::GetDocuments:
      return reply_when_ready(client.batch_get_async(call.names, options), done);
    case ToolName::AnswerQuery:
      return reply_when_ready(client.answer_async(call.query, options), done);
  }
}

}  // namespace devknowledge::mcp_server
