#include "page_replies.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/utf8.hpp"
#include "text/text.hpp"

namespace devknowledge::mcp_server {
namespace {

using markdown::Excerpt;

constexpr std::size_t between_entries_room = 150;  // For blank lines, and the last note.
constexpr std::size_t least_share = least_reply_bytes - between_entries_room;
constexpr std::size_t footer_room = 200;
constexpr std::chrono::minutes a_minute(1);

std::string as_line(std::string text, std::size_t max_bytes) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  return shortened(text, max_bytes);
}

// Empty where the error's own message says what to do.
std::string next_step(const Status& status) {
  const StatusDetails& details = status.details();
  const Cause cause = cause_of(status);
  if (cause == Cause::Missing) {
    return "The documentation has no such page. Find it with search_documents.";
  }
  if (cause == Cause::Outage && details.origin == Origin::Client && !details.service_down) {
    return "This server is offline, and has only what was fetched before. Trying again will not "
           "help; tell the user if you need more.";
  }
  if (cause == Cause::Outage && details.origin == Origin::Connection) {
    return "This machine cannot reach the service. Ask the user to check its network and proxy.";
  }
  if (classify(cause) != Retry::No) {
    const Duration wait = std::max<Duration>(details.retry_after.value_or(Duration()), a_minute);
    return "Try again in " + (wait == a_minute ? "a minute" : time_span(wait)) + '.';
  }
  return scope_of(status) == Scope::Client || cause == Cause::Permission
             ? "Trying again will not help; tell the user."
             : "";
}

// What the reply says about one name.
class Entry {
 public:
  Entry(const ToolCall& call, const std::string& name, Result<Document> fetched)
      : request_{.query = call.query, .section = call.section, .offset = call.offset},
        page_(fetched ? std::move(fetched->content) : std::string()),
        failed_(!fetched),
        section_named_(!call.section.empty()) {
    const bool has_title = fetched && !fetched->title.empty();
    const bool has_url = fetched && !fetched->uri.empty();
    start_ = "==> " + (has_title ? as_line(fetched->title, 100) + " | " : "") +
             as_line(has_url ? fetched->uri : name, 200) + " <==\n" + age_note(fetched.age());
    if (failed_) {
      add_note(advice_for(fetched.status()));
    } else if (page_.text().empty()) {
      add_note("This page is empty.");
    } else {
      choose_section(markdown::fragment_of(name));
    }
  }

  bool failed() const { return failed_; }
  std::size_t full_size() const { return start_.size() + wanted_bytes_; }

  std::string text(std::size_t max_bytes) const {
    const std::size_t room = max_bytes - start_.size();
    if (wanted_bytes_ == 0) return start_;
    if (failed_) return start_ + outline(room);
    if (wanted_bytes_ <= room) return start_ + excerpt(markdown::unlimited).text;
    Excerpt part = excerpt(room - footer_room);
    std::string headings;
    if (!part.matched && !request_.offset && request_.section.empty()) {
      headings = outline(room / 6);
      part = excerpt(room - footer_room - headings.size());
    }
    if (!part.text.ends_with('\n')) part.text += '\n';
    return start_ + part.text + footer(part) + headings;
  }

 private:
  void add_note(const std::string& note) {
    start_ += '[' + as_line(note, failed_ ? 440 : 200) + "]\n";
  }

  void choose_section(const std::string& fragment) {
    // A link's fragment may be out of date while its page is still the right one.
    if (request_.section.empty() && !fragment.empty() && !request_.offset) {
      const Status status = page_.find(fragment).status();
      if (status.ok()) request_.section = fragment;
      add_note(status.ok() ? "This is only the section " + fragment + '.'
                           : status.message() + " This is the page as a whole.");
    }
    const Result<Excerpt> whole = page_.excerpt(request_);
    failed_ = !whole;
    if (failed_) add_note(whole.status().message());
    const bool needs_outline = whole.status().code() == StatusCode::NotFound;
    wanted_bytes_ = whole ? whole->text.size() : needs_outline ? outline(4000).size() : 0;
  }

  Excerpt excerpt(std::size_t max_bytes) const {
    markdown::ExcerptRequest request = request_;
    request.max_bytes = max_bytes;
    return page_.excerpt(request).value();
  }

  std::string outline(std::size_t max_bytes) const {
    const std::string title = "Sections of this page:\n";
    const std::string list = page_.outline(max_bytes - std::min(max_bytes, title.size()));
    return list.empty() ? "" : title + list;
  }

  std::string footer(const Excerpt& part) const {
    if (part.matched) {
      return "[These are the parts that match the query. To read what is left out, call "
             "get_documents with this URL and a gap's \"offset\", or a \"section\".]\n";
    }
    if (!part.next_offset) return {};
    const bool unmatched = !request_.query.empty() && !request_.offset;
    return std::string(unmatched ? "[No word of the query matches. " : "[") +
           "To read on, call get_documents with this URL" +
           (!section_named_ ? "" : ", the same \"section\"") +
           " and \"offset\": " + std::to_string(*part.next_offset) +
           ". To go straight to a part, pass a \"query\" or \"section\" instead.]\n";
  }

  markdown::ExcerptRequest request_;
  markdown::Page page_;
  bool failed_;
  bool section_named_;
  std::string start_;
  std::size_t wanted_bytes_ = 0;
};

// Equal shares, except that what a small entry does not need goes to the others.
std::vector<std::string> texts_within(const std::vector<Entry>& entries, std::size_t max_bytes) {
  std::vector<std::size_t> order(entries.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(), [&entries](std::size_t a, std::size_t b) {
    return entries[a].full_size() < entries[b].full_size();
  });
  std::vector<std::string> texts(entries.size());
  std::size_t left = entries.size();
  for (const std::size_t index : order) {
    const std::size_t share = max_bytes / left;
    --left;
    texts[index] = entries[index].text(std::min(share, entries[index].full_size()));
    max_bytes -= texts[index].size();
  }
  return texts;
}

}  // namespace

ToolReply pages_reply(const ToolCall& call, std::vector<Result<Document>> pages,
                      std::size_t max_bytes) {
  const std::size_t room = max_bytes - between_entries_room;
  std::vector<Entry> entries;
  std::set<std::string> seen;
  std::size_t reserved = 0;
  std::size_t next = 0;
  for (; next < pages.size(); ++next) {
    const std::string& name = call.names[next];
    const std::string place = pages[next] ? pages[next]->name + markdown::fragment_of(name) : name;
    if (!seen.insert(place).second) continue;
    Entry entry(call, name, std::move(pages[next]));
    reserved += std::min(entry.full_size(), least_share);
    if (reserved > room) break;
    entries.push_back(std::move(entry));
  }
  ToolReply reply;
  for (const std::string& text : texts_within(entries, room)) {
    while (!reply.text.empty() && !reply.text.ends_with("\n\n")) reply.text += '\n';
    reply.text += text;
  }
  if (next < pages.size()) {
    reply.text += "\n[The reply is full. Ask again for the last " +
                  std::to_string(pages.size() - next) + " of the names.]\n";
  }
  reply.is_error = next == pages.size() && std::all_of(entries.begin(), entries.end(),
                                                       [](const Entry& e) { return e.failed(); });
  return reply;
}

std::string age_note(Duration age) {
  return age == Duration::zero() ? ""
                                 : "[This is " + copy_of_age(age) + ", and may be out of date.]\n";
}

std::string advice_for(const Status& status) {
  const std::string advice = next_step(status);
  return advice.empty() ? status.user_message() : advice + ' ' + status.user_message();
}

std::string shortened(const std::string& text, std::size_t max_bytes) {
  std::string whole = as_utf8(text);
  const std::string mark = " [...]";
  if (whole.size() <= max_bytes) return whole;
  return std::string(utf8_prefix(whole, max_bytes - mark.size())) + mark;
}

}  // namespace devknowledge::mcp_server
