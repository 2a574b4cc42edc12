#include "agent_tools.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/names.hpp"
#include "page_replies.hpp"
#include "text/text.hpp"

namespace devknowledge::mcp_server {
namespace {

constexpr std::size_t default_hits = 5;
constexpr std::size_t default_bytes_per_hit = 1000;
constexpr std::size_t max_search_characters = 500;
constexpr std::size_t max_note_bytes = 200;

std::string first_characters(const std::string& text, std::size_t count) {
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool starts_character = (static_cast<unsigned char>(text[i]) & 0xc0U) != 0x80;
    if (!starts_character) continue;
    if (count == 0) return text.substr(0, i);
    --count;
  }
  return text;
}

std::string answer_text(const Answer& answer, std::size_t max_bytes) {
  std::string sources;
  std::set<std::string> seen;
  for (const AnswerReference& reference : answer.references) {
    const std::string& name = reference.chunk().parent;
    const std::string line = "- " + document_url(name) + '\n';
    if (seen.insert(name).second && sources.size() + line.size() < max_bytes / 3) sources += line;
  }
  if (!sources.empty()) sources.insert(0, "\n\nSources:\n");
  return shortened(answer.text, max_bytes - sources.size()) + sources;
}

std::string why_no_answer(const Client& client, const Status& status) {
  if (client.anonymous()) return "there is no API key";
  if (cause_of(status) == Cause::DailyQuota) return "today's answers are spent";
  return "it failed with " + std::string(to_string(status.code()));
}

// One call. Each step keeps a copy.
struct ToolRun {
  const Client& client;
  ToolCall call;
  std::size_t max_bytes;
  CallOptions options;
  std::function<void(MakeReply)> done;

  void reply(ToolReply ready) const {
    done([ready = std::move(ready)] { return ready; });
  }

  void fail(const Status& status) const {
    reply({.text = shortened(advice_for(status), max_bytes), .is_error = true});
  }

  void get() const {
    using Pages = std::vector<Result<Document>>;
    client.batch_get_async(call.names, options).then([run = *this](Result<Pages> pages) {
      run.done([call = run.call, budget = run.max_bytes, pages = std::move(*pages)]() mutable {
        return pages_reply(call, std::move(pages), budget);
      });
    });
  }

  void search(const Filter& filter, std::string note) const {
    const std::string query = first_characters(call.query, max_search_characters);
    if (query != call.query) note += "[The search used the query's first 500 characters.]\n\n";
    const auto request =
        SearchRequest(query).filter(filter).limit(call.limit.value_or(default_hits));
    const std::size_t usual = std::max(most_pages(call), default_hits) * default_bytes_per_hit;
    const std::size_t room = call.max_bytes ? max_bytes : std::min(max_bytes, usual);
    markdown::context_async(client, request, room - note.size() - age_note_room, options,
                            call.language)
        .then([run = *this, note](const Result<markdown::Context>& found) {
          if (!found) return run.fail(found.status());
          if (!found->passages.empty()) {
            return run.reply({note + age_note(found.age()) + found->text});
          }
          if (run.call.sources.empty()) {
            return run.reply({note + "Nothing was found. Try other words."});
          }
          run.reply({note + "Nothing was found in these \"sources\". Each must be the start of a "
                            "page's URL. Search without them to see which URLs there are."});
        });
  }

  void answer(const Filter& filter) const {
    // A quarter of the time is kept for the passages.
    const Duration time = (options.deadline() - client.clock().now()) / 4 * 3;
    const std::string wish =
        call.language.empty() ? "" : "\n\nGive any code in " + call.language + '.';
    client
        .answer_async(AnswerRequest(call.query + wish).filter(filter),
                      CallOptions(options).timeout(time))
        .then([run = *this, filter](const Result<Answer>& answer) {
          if (answer) {
            return run.reply(
                {age_note(answer.age()) + answer_text(*answer, run.max_bytes - age_note_room)});
          }
          run.search(filter, "[No answer was generated, as " +
                                 why_no_answer(run.client, answer.status()) +
                                 ". Answer from these passages instead.]\n\n");
        });
  }
};

}  // namespace

const ServerSpec& agent_server() {
  const Parameter sources{Argument::Sources,
                          "Only these sites or paths, such as docs.cloud.google.com/spanner."};
  const Parameter language{Argument::Language, "Only this language's samples, such as go."};
  const Parameter max_bytes{Argument::MaxBytes, "For a longer or shorter reply."};
  static const ServerSpec server{
      "devknowledge",
      "Google's developer documentation: Cloud, Android, Firebase, Chrome and more. Start with "
      "search_documents, and read further with get_documents.",
      {{ToolName::SearchDocuments,
        "Searches Google's developer documentation. Gives matching sections and their URLs.",
        {{Argument::Query, "What to look for, with the product's name."},
         sources,
         {Argument::Limit, "How many hits (5)."},
         language,
         max_bytes}},
       {ToolName::GetDocuments,
        "Reads pages of Google's developer documentation. Pages are long, so pass a query or "
        "section.",
        {{Argument::Names, "URLs. A #fragment chooses a section."},
         {Argument::Query, "Gives only the parts that match."},
         {Argument::Section, "A title, \"Parent > Child\" or #fragment."},
         {Argument::Offset, "Read on from this byte."},
         {Argument::Outline, "List the headings instead."},
         language,
         max_bytes}},
       {ToolName::AnswerQuery,
        "Generates an answer, with sources. There are few a day, so prefer search_documents.",
        {{Argument::Query, "The question."}, sources, language, max_bytes}}},
      /*serves_models=*/true};
  return server;
}

Result<Filter> sources_filter(const std::vector<std::string>& sources) {
  for (const std::string& source : sources) {
    const Result<std::string> name = document_name(source);
    if (!name) return name.status();
    const std::string address = name->substr(name->find('/') + 1);
    const std::string host = address.substr(0, address.find('/'));
    if (host.find('.') != std::string::npos) continue;
    return Status(StatusCode::InvalidArgument,
                  quote(host) +
                      " is no site. Put a product's name in the query, or give the start "
                      "of its URLs, such as docs.cloud.google.com/bigquery.");
  }
  return filters::within(sources);
}

std::size_t most_pages(const ToolCall& call) {
  return call.tool == ToolName::GetDocuments ? call.names.size()
                                             : call.limit.value_or(default_hits);
}

void start_tool(const Client& client, const ToolCall& call, std::size_t server_limit,
                const CallOptions& options, std::function<void(MakeReply)> done) {
  const std::size_t max_bytes = std::min(server_limit, call.max_bytes.value_or(server_limit));
  const std::string note =
      call.note.empty() ? "" : '[' + shortened(call.note, max_note_bytes) + "]\n\n";
  // Under the very least budgets the content goes first, and the note may not fit.
  const std::size_t room = std::max(max_bytes - note.size(), least_reply_bytes);
  const auto done_with_note = [note, max_bytes, done = std::move(done)](MakeReply make) {
    done([note, max_bytes, make = std::move(make)] {
      ToolReply reply = make();
      if (note.size() + reply.text.size() <= max_bytes) reply.text.insert(0, note);
      return reply;
    });
  };
  const ToolRun run{client, call, room, options, done_with_note};
  if (call.tool == ToolName::GetDocuments) return run.get();
  const Result<Filter> filter = sources_filter(call.sources);
  if (!filter) {
    return run.fail({StatusCode::InvalidArgument,
                     "\"sources\" takes sites or paths. " + filter.status().message()});
  }
  if (call.tool == ToolName::AnswerQuery) return run.answer(*filter);
  run.search(*filter, "");
}

}  // namespace devknowledge::mcp_server
