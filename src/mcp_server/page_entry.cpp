#include "page_entry.hpp"

#include <algorithm>
#include <utility>

#include "page_replies.hpp"

namespace devknowledge::mcp_server {
namespace {

using markdown::Excerpt;
using markdown::SectionLink;

constexpr std::size_t max_url_bytes = 200;
constexpr std::size_t footer_room = 130;
constexpr std::size_t max_list_bytes = 600;
// For what the agent did not ask for: a guessed section, or an outline beside or instead of a text.
constexpr std::size_t max_unasked_bytes = 4000;

std::string as_line(std::string text, std::size_t max_bytes) {
  std::replace(text.begin(), text.end(), '\n', ' ');
  return shortened(text, max_bytes);
}

std::string parents_line(const SectionLink& section) {
  std::string path;
  for (std::size_t i = 0; i + 1 < section.headings.size(); ++i) {
    path += (i > 0 ? " > " : "") + section.headings[i];
  }
  return path.empty() ? "" : "Under: " + as_line(path, 130) + '\n';
}

std::string list_item(const SectionLink& section) {
  // A numbered fragment belongs to a title that the page repeats, and that says little alone.
  const std::vector<std::string>& titles = section.headings;
  const bool is_repeat = section.fragment.back() >= '0' && section.fragment.back() <= '9';
  const std::string parent =
      is_repeat && titles.size() > 1 ? titles[titles.size() - 2] + " > " : "";
  const std::size_t kilobytes = (section.bytes + 500) / 1000;
  const std::string size = kilobytes < 2 ? "" : " (" + std::to_string(kilobytes) + " KB)";
  return "- " + parent + titles.back() + size + ": " + section.fragment + '\n';
}

std::string list_of(const std::string& title, const std::vector<SectionLink>& sections,
                    std::size_t max_bytes) {
  std::string items;
  for (const SectionLink& section : sections) {
    const std::string item = list_item(section);
    if (title.size() + items.size() + item.size() <= max_bytes) items += item;
  }
  return items.empty() ? "" : title + items;
}

std::string footer_for(const Excerpt& part, const markdown::ExcerptRequest& request) {
  if (part.matched) {
    return "[These parts match the query. For others, pass \"section\", \"language\", "
           "\"max_bytes\" or a gap's \"offset\".]\n";
  }
  if (!part.next_offset) return {};
  const bool unmatched = !request.query.empty() && !request.offset;
  return std::string(unmatched ? "[No word of the query matches. " : "[") +
         "To read on, call again with \"offset\": " + std::to_string(*part.next_offset) +
         ". Or pass a \"query\" or \"section\".]\n";
}

}  // namespace

PageEntry::PageEntry(const ToolCall& call, const std::string& name, Result<Document> fetched)
    : request_{.query = call.query,
               .section = call.section,
               .offset = call.offset,
               .language = call.language,
               .best_only = !call.max_bytes},
      page_(fetched ? std::move(fetched->content) : std::string()),
      failed_(!fetched),
      url_(as_line(fetched && !fetched->uri.empty() ? fetched->uri : name, max_url_bytes)),
      notes_(age_note(fetched.age())) {
  SectionLink place;
  if (failed_ || page_.text().empty()) {
    add_note(failed_ ? advice_for(fetched.status()) : "This page is empty.");
    body_ = Body::None;
  } else if (call.outline) {
    if (page_.sections().empty()) add_note("This page has no headings.");
    body_ = Body::Outline;
  } else {
    choose_section(call.section.empty() ? markdown::fragment_of(name) : call.section);
    place = check_request();
  }
  if (!failed_) url_.resize(std::min(url_.size(), url_.find('#')));
  const bool has_title = fetched && !fetched->title.empty();
  const bool fragment_fits = url_.size() + place.fragment.size() <= max_url_bytes;
  start_ = "==> " + (has_title ? as_line(fetched->title, 100) + " | " : "") + url_ +
           (fragment_fits ? place.fragment : "") + " <==\n" + notes_ + parents_line(place);
  const bool is_unasked_outline = body_ == Body::Outline && !call.outline;
  full_body_ = body(is_unasked_outline ? max_unasked_bytes : markdown::unlimited);
}

std::string PageEntry::text(std::size_t max_bytes) const {
  return start_ + (full_size() <= max_bytes ? full_body_ : body(max_bytes - start_.size()));
}

void PageEntry::add_note(const std::string& note) {
  notes_ += '[' + as_line(note, failed_ ? 440 : 150) + "]\n";
}

// `wanted` is the argument "section", or else the fragment of the name.
void PageEntry::choose_section(const std::string& wanted) {
  if (wanted.empty()) return;
  const bool is_named = !request_.section.empty();
  const bool is_fragment = wanted.starts_with('#') && wanted.find(' ') == wanted.npos;
  const Result<markdown::Section> section = page_.find(wanted);
  if (section) {
    // An offset from an earlier reply may lie anywhere in the page that the link leads to.
    const std::size_t offset = request_.offset.value_or(section->begin);
    if (offset >= section->begin && offset < section->end) request_.section = wanted;
  } else if (is_fragment || !is_named) {
    request_.section.clear();
    if (!request_.offset) guess_section(wanted);
  }
}

// A link's fragment may be out of date while its page is still the right one.
void PageEntry::guess_section(const std::string& fragment) {
  const std::string miss = "No heading matches \"" + shortened(fragment, 80) + "\".";
  if (!request_.query.empty()) return add_note(miss + " The query was tried on the whole page.");
  other_guesses_ = page_.guess(fragment);
  if (!other_guesses_.empty()) {
    request_.section = other_guesses_.front().fragment;
    other_guesses_.erase(other_guesses_.begin());
    if (request_.best_only) request_.max_bytes = max_unasked_bytes;
    add_note(miss + " This section is a guess.");
  } else if (page_.sections().empty() || page_.text().size() <= max_unasked_bytes / 2) {
    add_note(miss + " This is the page as a whole.");
  } else {
    add_note(miss + " Pass a \"section\" or a \"query\".");
    body_ = Body::Outline;
  }
}

// Gives the section that the request is about, if any.
SectionLink PageEntry::check_request() {
  const Result<Excerpt> probe =
      page_.excerpt({.max_bytes = 4, .section = request_.section, .offset = request_.offset});
  if (probe) return probe->place;
  failed_ = true;
  add_note(probe.status().message());
  body_ = probe.status().code() == StatusCode::NotFound ? Body::Outline : Body::None;
  if (body_ == Body::Outline) other_guesses_ = page_.guess(request_.section);
  return {};
}

std::string PageEntry::body(std::size_t max_bytes) const {
  if (body_ == Body::None) return {};
  if (body_ == Body::Outline) {
    const std::string guesses = list_of("The likeliest:\n", other_guesses_, max_bytes / 2);
    return guesses + outline(max_bytes - guesses.size());
  }
  const std::size_t room = max_bytes - footer_room;
  const std::size_t list_room = std::min(room / 6, max_list_bytes);
  Excerpt part = excerpt(room - list_room);
  std::string list = sections_to_fetch(part, list_room);
  if (part.next_offset && !request_.offset && request_.section.empty()) {
    list = outline(std::min({room / 6, part.text.size() / 2, max_unasked_bytes}));
  }
  if (part.next_offset) part = excerpt(room - list.size());
  const std::string end = footer_for(part, request_) + list;
  if (!end.empty() && !part.text.ends_with('\n')) part.text += '\n';
  return part.text + end;
}

Excerpt PageEntry::excerpt(std::size_t max_bytes) const {
  markdown::ExcerptRequest request = request_;
  request.max_bytes = std::min(request.max_bytes, max_bytes);
  return page_.excerpt(request).value();
}

std::string PageEntry::outline(std::size_t max_bytes) const {
  const std::string title = "Sections of this page:\n";
  const std::size_t room = max_bytes - std::min(max_bytes, title.size());
  const std::string list = page_.outline(room, markdown::OutlineTabs::InOneLine);
  return list.empty() ? "" : title + list;
}

std::string PageEntry::sections_to_fetch(const Excerpt& part, std::size_t max_bytes) const {
  if (!part.matched) return list_of("Other guesses:\n", other_guesses_, max_bytes);
  std::string best = "Best match: " + url_ + part.place.fragment + '\n';
  if (!request_.section.empty() || part.place.fragment.empty() || best.size() > max_bytes / 2) {
    best.clear();
  }
  std::vector<SectionLink> others = part.next_best;
  const auto is_best = [&](const SectionLink& other) {
    return other.fragment == part.place.fragment;
  };
  if (!best.empty() || !request_.section.empty()) std::erase_if(others, is_best);
  return best + list_of("More that matches:\n", others, max_bytes - best.size());
}

}  // namespace devknowledge::mcp_server
