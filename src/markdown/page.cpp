#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "anchors.hpp"
#include "devknowledge/utf8.hpp"
#include "ranking.hpp"
#include "selection.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::size_t max_next_best = 4;
constexpr double fair_share_of_best = 0.2;

// These three are for ExcerptRequest::best_only.
constexpr std::size_t max_best_bytes = 6000;
constexpr double good_share_of_best = 0.45;
// A text this short is given whole, since to choose would save less than a second call costs.
constexpr std::size_t short_text_bytes = 3000;

// A label such as "Example" is no use without the block after it.
std::size_t end_of_thought(const Selection& selection, std::size_t first) {
  constexpr std::size_t label_bytes = 40;
  const std::vector<Piece>& pieces = selection.pieces();
  const std::size_t last = selection.with_what_it_introduces(first);
  const bool is_label = pieces[last].span.size() < label_bytes && last + 1 < pieces.size() &&
                        pieces[last + 1].role != Piece::Role::Heading;
  return is_label ? selection.with_what_it_introduces(last + 1) : last;
}

// The part of a page that a request is about, and the room for it.
struct Scope {
  const Structure& page;
  Span range;
  OneLanguage wanted;
  std::size_t max_bytes;

  Selection selection(std::size_t bytes) const { return {page, range, bytes, wanted}; }
};

std::optional<std::size_t> topic_of(const Structure& page, const Piece& piece) {
  return page.outside_tabs(page.last_heading_at(piece.span.begin));
}

std::vector<SectionLink> next_best(const Structure& page, const Selection& selection,
                                   const std::vector<Choice>& choices) {
  std::vector<SectionLink> links;
  std::set<std::size_t> named;
  for (const Choice& choice : choices) {
    if (links.size() == max_next_best) break;
    if (choice.worth < fair_share_of_best * choices.front().worth) break;
    if (selection.has(choice.piece)) continue;
    const std::optional<std::size_t> topic = topic_of(page, selection.pieces()[choice.piece]);
    if (topic && named.insert(*topic).second) links.push_back(page.link_to(topic));
  }
  return links;
}

// Takes a section without its subsections, and with one tab of each sample. It leaves half the room
// for other matches, but a tab that has begun may pass that, as it is no use without its code.
void take_section(const Structure& page, Selection& selection, std::size_t first,
                  std::size_t limit) {
  const std::vector<Piece>& pieces = selection.pieces();
  std::map<std::size_t, std::size_t> tab_of_sample;
  for (std::size_t index = first; index < pieces.size(); ++index) {
    const Piece& piece = pieces[index];
    if (index > first && piece.role == Piece::Role::Heading && !piece.is_tab) return;
    if (piece.introduces()) continue;
    const std::optional<std::size_t> owner = page.owner_at(piece.span.begin);
    std::size_t allowance = limit / 2;
    if (owner && page.headings[*owner].tab) {
      const std::size_t sample = page.headings[*owner].tab->sample;
      const auto [chosen, is_new] = tab_of_sample.try_emplace(sample, *owner);
      if (chosen->second != *owner) continue;
      if (!is_new && selection.size() <= allowance) allowance = limit;
    }
    if (!selection.take(index, end_of_thought(selection, index), allowance)) return;
  }
}

Excerpt best_parts(const Scope& scope, const ExcerptRequest& request) {
  const std::size_t limit =
      std::min(scope.max_bytes, request.best_only ? max_best_bytes : unlimited);
  Selection selection = scope.selection(limit);
  const std::vector<Choice> choices = rank(scope.page, selection.pieces(), as_utf8(request.query));
  if (choices.empty()) return {};
  const Piece& best = selection.pieces()[choices.front().piece];
  if (best.role == Piece::Role::Heading) {
    take_section(scope.page, selection, choices.front().piece, limit);
  }
  for (const Choice& choice : choices) {
    const bool matches_well = choice.worth >= good_share_of_best * choices.front().worth;
    if (request.best_only && !matches_well) break;
    if (choice.follows && !selection.has(choice.piece - 1)) continue;
    if (selection.has(choice.piece)) continue;
    selection.take(choice.piece, end_of_thought(selection, choice.piece), limit);
  }
  if (selection.empty()) return {};
  selection.close_small_gaps(limit);
  return {.text = selection.text(),
          .matched = true,
          .place = scope.page.link_to(topic_of(scope.page, best)),
          .next_best = next_best(scope.page, selection, choices)};
}

// For a budget in which no piece fits under its headings.
Excerpt bare_text(const Structure& page, Span rest, std::size_t max_bytes) {
  const std::size_t marker_size = gap_marker({rest.end, 2 * rest.end}).size() + 2;
  const bool marked = rest.size() > max_bytes && max_bytes >= 2 * marker_size;
  const std::size_t end =
      rest.begin + natural_cut(page.text_of(rest), max_bytes - (marked ? marker_size : 0));
  std::string text(page.text_of({rest.begin, end}));
  if (marked) text += '\n' + gap_marker({end, rest.end}) + '\n';
  return {.text = std::move(text), .next_offset = end};
}

Excerpt read_on(const Scope& scope, std::size_t offset) {
  Selection selection = scope.selection(scope.max_bytes);
  const std::vector<Piece>& pieces = selection.pieces();
  // If only hidden tabs remain, the last piece that is shown stands for them.
  std::size_t next = std::min(piece_at(pieces, offset), pieces.size() - 1);
  while (next < pieces.size()) {
    const std::size_t last = selection.with_what_it_introduces(next);
    if (!selection.take(next, last, scope.max_bytes)) break;
    next = last + 1;
  }
  if (selection.empty()) return bare_text(scope.page, {offset, scope.range.end}, scope.max_bytes);
  return {.text = selection.text(),
          .next_offset = next < pieces.size() ? pieces[next].span.begin : scope.range.end};
}

Excerpt whole_of(const Scope& scope) {
  if (scope.wanted.hidden_bytes() == 0) {
    return {.text = std::string(scope.page.text_of(scope.range)), .complete = true};
  }
  Selection selection = scope.selection(unlimited);
  selection.take(0, selection.pieces().size() - 1, unlimited);
  return {.text = selection.text()};
}

Excerpt choose(Scope scope, const ExcerptRequest& request) {
  const Structure& page = scope.page;
  const std::size_t size =
      scope.range.size() - scope.wanted.hidden_bytes() + scope.wanted.note_room();
  const bool has_query = !request.offset && !request.query.empty();
  const bool is_choosy = has_query && request.best_only && size > short_text_bytes;
  std::size_t offset =
      std::max(scope.range.begin, utf8_prefix(page.text, request.offset.value_or(0)).size());
  if (has_query && (is_choosy || size > scope.max_bytes)) {
    if (Excerpt best = best_parts(scope, request); best.matched) return best;
  }
  if (is_choosy) scope.max_bytes = std::min(scope.max_bytes, short_text_bytes);
  if (offset == scope.range.begin && size <= scope.max_bytes) return whole_of(scope);
  // An anchor may lie deep in its section, such as in a row of a long table.
  if (const auto fragment = fragment_in(request.section); fragment && !request.offset) {
    offset = follow_fragment(page, *fragment).value_or(offset);
  }
  Excerpt next = read_on(scope, offset);
  if (next.next_offset == scope.range.end) next.next_offset.reset();
  return next;
}

}  // namespace

Page::Page(std::string markdown) : structure_(std::make_shared<Structure>(std::move(markdown))) {}

const std::string& Page::text() const { return structure_->text; }
const std::vector<Section>& Page::sections() const { return structure_->sections; }

Result<Excerpt> Page::excerpt(const ExcerptRequest& request) const {
  if (Status status = check_budget(request.max_bytes); !status.ok()) return status;
  Span range{0, text().size()};
  if (!request.section.empty()) {
    const Result<Section> section = find(request.section);
    if (!section) return section.status();
    range = {section->begin, section->end};
  }
  if (request.offset > range.begin && request.offset >= range.end) {
    return Status(StatusCode::InvalidArgument,
                  "The offset " + std::to_string(*request.offset) + " is past the end of the " +
                      (request.section.empty() ? "page" : "section") + ", which is at " +
                      std::to_string(range.end) + '.');
  }
  const OneLanguage wanted(*structure_, range, request.language, request.query);
  Excerpt part = choose({*structure_, range, wanted, request.max_bytes}, request);
  if (!request.section.empty()) {
    part.place = structure_->link_to(structure_->last_heading_at(range.begin));
  }
  return part;
}

}  // namespace devknowledge::markdown
