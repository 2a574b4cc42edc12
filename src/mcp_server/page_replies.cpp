#include "page_replies.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/utf8.hpp"
#include "page_entry.hpp"
#include "text/text.hpp"

namespace devknowledge::mcp_server {
namespace {

constexpr std::size_t between_entries_room = 150;  // For blank lines, and the last note.
constexpr std::size_t least_share = least_reply_bytes - between_entries_room;
constexpr std::chrono::minutes a_minute(1);

// Empty where the error's own message says what to do.
std::string next_step(const Status& status) {
  const StatusDetails& details = status.details();
  const Cause cause = cause_of(status);
  if (status.reason() == "NOT_IN_MIRROR") {
    return "This server has only a local copy of some pages. Find them with search_documents.";
  }
  if (cause == Cause::Missing) {
    return "The documentation has no such page. Find it with search_documents.";
  }
  if (cause == Cause::Outage && details.origin == Origin::Client && !details.service_down) {
    return "This server is offline, and has only what was fetched before. Trying again will not "
           "help; tell the user if you need more. With --mirror it could search a local copy.";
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

// Equal shares, except that what a small entry does not need goes to the others.
std::vector<std::string> texts_within(const std::vector<PageEntry>& entries,
                                      std::size_t max_bytes) {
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
  std::vector<PageEntry> entries;
  std::set<std::string> seen;
  std::size_t reserved = 0;
  std::size_t next = 0;
  for (; next < pages.size(); ++next) {
    const std::string& name = call.names[next];
    const std::string place = pages[next] ? pages[next]->name + markdown::fragment_of(name) : name;
    if (!seen.insert(place).second) continue;
    PageEntry entry(call, name, std::move(pages[next]));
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
  reply.is_error =
      next == pages.size() &&
      std::all_of(entries.begin(), entries.end(), [](const PageEntry& e) { return e.failed(); });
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
