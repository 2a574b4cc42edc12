#include <algorithm>
#include <utility>

#include "devknowledge/utf8.hpp"
#include "ranking.hpp"
#include "selection.hpp"

namespace devknowledge::markdown {
namespace {

// A label such as "Example" is no use without the block after it.
std::size_t end_of_thought(const Selection& selection, std::size_t first) {
  constexpr std::size_t label_bytes = 40;
  const std::vector<Piece>& pieces = selection.pieces();
  const std::size_t last = selection.with_what_it_introduces(first);
  const bool is_label = pieces[last].span.size() < label_bytes && last + 1 < pieces.size() &&
                        pieces[last + 1].role != Piece::Role::Heading;
  return is_label ? selection.with_what_it_introduces(last + 1) : last;
}

Excerpt best_parts(const Structure& page, Span range, const ExcerptRequest& request) {
  Selection selection(page, range, request.max_bytes);
  for (const Choice& choice : rank(page, selection.pieces(), as_utf8(request.query))) {
    if (choice.follows && !selection.has(choice.piece - 1)) continue;
    if (selection.has(choice.piece)) continue;
    selection.take(choice.piece, end_of_thought(selection, choice.piece), request.max_bytes);
  }
  if (selection.empty()) return {};
  return {.text = selection.text(), .matched = true};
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

Excerpt read_on(const Structure& page, Span range, std::size_t offset, std::size_t max_bytes) {
  Selection selection(page, range, max_bytes);
  const std::vector<Piece>& pieces = selection.pieces();
  std::size_t end = offset;
  for (std::size_t next = piece_at(pieces, offset); next < pieces.size();) {
    const std::size_t last = selection.with_what_it_introduces(next);
    if (!selection.take(next, last, max_bytes)) break;
    end = pieces[last].span.end;
    next = last + 1;
  }
  if (selection.empty()) return bare_text(page, {offset, range.end}, max_bytes);
  return {.text = selection.text(), .next_offset = end};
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
  const std::size_t offset =
      std::max(range.begin, utf8_prefix(text(), request.offset.value_or(0)).size());
  if (offset == range.begin && range.size() <= request.max_bytes) {
    return Excerpt{.text = std::string(structure_->text_of(range)), .complete = true};
  }
  if (!request.offset && !request.query.empty()) {
    if (Excerpt best = best_parts(*structure_, range, request); best.matched) return best;
  }
  Excerpt next = read_on(*structure_, range, offset, request.max_bytes);
  if (next.next_offset == range.end) next.next_offset.reset();
  return next;
}

}  // namespace devknowledge::markdown
