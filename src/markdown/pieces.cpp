#include "pieces.hpp"

#include <algorithm>

#include "devknowledge/utf8.hpp"

namespace devknowledge::markdown {
namespace {

// The sizes of the parts that every excerpt of a block needs.
struct Frame {
  std::size_t opening = 0;
  std::size_t closing = 0;
};

std::size_t after_line(std::string_view text, std::size_t offset) {
  return std::min(text.find('\n', offset), text.size() - 1) + 1;
}

Frame frame_of(Block::Kind kind, std::string_view text) {
  if (kind == Block::Kind::PipeTable) return {after_line(text, after_line(text, 0)), 0};
  if (kind == Block::Kind::FencedCode) {
    const std::size_t fence = std::min(text.find_first_of("`~"), text.size());
    const std::size_t last_fence = text.rfind(text.substr(fence, 3));
    const std::size_t last_line = text.rfind('\n', last_fence) + 1;
    return {after_line(text, 0), last_line == 0 ? 0 : text.size() - last_line};
  }
  const std::size_t first_row_end = text.find("</tr>");
  if (kind != Block::Kind::HtmlTable || first_row_end == text.npos) return {};
  const bool has_header = text.substr(0, first_row_end).find("</th>") != text.npos;
  const std::size_t last_row_end = text.rfind("</tr>") + std::string_view("</tr>").size();
  const std::size_t first_body_row = text.find("<tr", has_header ? first_row_end : 0);
  std::string_view after_rows = text.substr(last_row_end);
  if (after_rows.starts_with('\n')) after_rows.remove_prefix(1);
  return {std::min(first_body_row, last_row_end), after_rows.size()};
}

class Cutter {
 public:
  Cutter(const Structure& page, std::size_t max_bytes) : page_(page), max_bytes_(max_bytes) {}

  std::vector<Piece> pieces;

  void add(const Block& block) {
    if (block.kind == Block::Kind::Heading) {
      add_heading(block);
    } else if (block.span.size() <= max_bytes_ / 4 * 3) {
      pieces.push_back({.span = block.span, .needs = heading()});
    } else {
      add_oversized(block);
    }
  }

  // Closes the headings that `block` is not under. That ends a last tab before the shared text.
  void leave_for(std::optional<std::size_t> owner, const Block& block) {
    int depth = owner ? page_.blocks[page_.headings[*owner].block].level : 0;
    if (block.kind == Block::Kind::Heading) --depth;
    while (!headings_.empty() && pieces[headings_.back()].level > depth) headings_.pop_back();
  }

 private:
  std::optional<std::size_t> heading() const {
    return headings_.empty() ? std::nullopt : std::optional(headings_.back());
  }

  void add_heading(const Block& block) {
    const std::optional<std::size_t> index = page_.last_heading_at(block.span.begin);
    const bool is_tab = index && page_.headings[*index].tab;
    pieces.push_back({Piece::Role::Heading, block.span, block.level, heading(), is_tab});
    headings_.push_back(pieces.size() - 1);
  }

  void add_oversized(const Block& block) {
    const Frame frame = frame_of(block.kind, page_.text_of(block.span));
    if (frame.opening == 0 || frame.opening + frame.closing > max_bytes_ / 4) {
      return add_runs(block.kind, block.span, {.needs = heading()});
    }
    const std::size_t opening = pieces.size();
    const Span inner{block.span.begin + frame.opening, block.span.end - frame.closing};
    pieces.push_back({Piece::Role::Opening, {block.span.begin, inner.begin}, 0, heading()});
    add_runs(block.kind, inner, {.role = Piece::Role::Inner, .needs = opening});
    if (frame.closing == 0) return;
    for (std::size_t i = opening + 1; i < pieces.size(); ++i) pieces[i].needs = pieces.size();
    pieces.push_back({Piece::Role::Inner, {inner.end, block.span.end}, 0, opening});
  }

  void add_runs(Block::Kind kind, Span span, Piece model) {
    while (span.size() > 0) {
      model.span = {span.begin, span.begin + run_size(kind, page_.text_of(span))};
      pieces.push_back(model);
      span.begin = model.span.end;
    }
  }

  // Short lines stay together, since one alone says little and a gap costs a marker.
  std::size_t run_size(Block::Kind kind, std::string_view text) const {
    const std::size_t most = std::max<std::size_t>(max_bytes_ / 2, 16);
    const std::size_t least = std::min<std::size_t>(most / 4, 200);
    const std::string_view window = text.substr(0, most);
    if (kind == Block::Kind::HtmlTable) {
      const std::size_t row = std::min(window.find("<tr", least), window.rfind("<tr"));
      if (row != window.npos && row > 0) return row;
    } else if (const std::size_t line = window.find('\n', least); line != window.npos) {
      return line + 1;
    }
    return natural_cut(text, most);
  }

  const Structure& page_;
  std::size_t max_bytes_;
  std::vector<std::size_t> headings_;  // Those that the next block is under.
};

}  // namespace

std::vector<Piece> cut_into_pieces(const Structure& page, Span range, std::size_t max_bytes,
                                   const OneLanguage& wanted) {
  Cutter cutter(page, max_bytes);
  for (const Block& block : page.blocks) {
    if (!range.holds(block.span.begin)) continue;
    cutter.leave_for(page.owner_at(block.span.begin), block);
    if (!wanted.hides(block.span.begin)) cutter.add(block);
  }
  return std::move(cutter.pieces);
}

Status check_budget(std::size_t max_bytes) {
  if (max_bytes >= 4) return {};
  return {StatusCode::InvalidArgument, "A budget of under 4 bytes holds no text."};
}

std::size_t piece_at(const std::vector<Piece>& pieces, std::size_t offset) {
  const auto found = std::partition_point(
      pieces.begin(), pieces.end(), [offset](const Piece& p) { return p.span.end <= offset; });
  return static_cast<std::size_t>(found - pieces.begin());
}

std::size_t natural_cut(std::string_view text, std::size_t max_bytes) {
  const std::string_view start = utf8_prefix(text, max_bytes);
  if (start.size() == text.size()) return start.size();
  for (const char separator : {'\n', ' '}) {
    if (const std::size_t at = start.rfind(separator); at != start.npos) return at + 1;
  }
  return start.size();
}

}  // namespace devknowledge::markdown
