#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "pieces.hpp"

namespace devknowledge::markdown {

inline std::string gap_marker(Span gap) {
  return "[... " + std::to_string(gap.size()) + " bytes left out at offset " +
         std::to_string(gap.begin) + " ...]";
}

/// The pieces that an excerpt shows. It knows what they take, with the markers of the gaps.
class Selection {
 public:
  /// Offsets would mislead in a text that is not a whole page.
  enum class Markers { WithOffsets, Plain };

  Selection(const Structure& page, Span range, std::size_t max_bytes, OneLanguage wanted,
            Markers markers = Markers::WithOffsets)
      : page_(page),
        wanted_(std::move(wanted)),
        note_room_(wanted_.note_room()),
        pieces_(cut_into_pieces(page, range, max_bytes, wanted_)),
        taken_(pieces_.size()),
        markers_(markers),
        gap_cost_(marker({range.end, 2 * range.end}).size() + 4) {}

  const std::vector<Piece>& pieces() const { return pieces_; }
  const OneLanguage& wanted() const { return wanted_; }
  bool has(std::size_t index) const { return taken_[index]; }
  /// Whether the piece at the start of `span` is taken.
  bool shows(Span span) const {
    const std::size_t index = piece_at(pieces_, span.begin);
    return index < pieces_.size() && taken_[index];
  }
  bool empty() const { return bytes_ == 0; }
  /// No less than the size of text().
  std::size_t size() const { return bytes_ + gaps_ * gap_cost_ + note_room_; }

  /// Takes the pieces from `first` to `last` and all that they need, or none of them if size()
  /// would pass `limit`.
  bool take(std::size_t first, std::size_t last, std::size_t limit) {
    std::vector<std::size_t> added;
    for (std::size_t index = first; index <= last; ++index) {
      for (std::optional next = index; next && !taken_[*next]; next = pieces_[*next].needs) {
        flip(*next);
        added.push_back(*next);
      }
    }
    if (size() <= limit || added.empty()) return true;
    for (const std::size_t index : added) flip(index);
    return false;
  }

  /// Takes what lies between two pieces under one heading, if it is hardly longer than its marker.
  void close_small_gaps(std::size_t limit) {
    std::optional<std::size_t> last_taken;
    std::size_t gap_bytes = 0;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      if (!taken_[index]) {
        gap_bytes += pieces_[index].span.size();
        if (pieces_[index].role == Piece::Role::Heading) last_taken.reset();
        continue;
      }
      if (last_taken && gap_bytes <= 3 * gap_cost_) take(*last_taken, index, limit);
      last_taken = index;
      gap_bytes = 0;
    }
  }

  /// The index of the first piece from `index` on that an excerpt may end with.
  std::size_t with_what_it_introduces(std::size_t index) const {
    while (index + 1 < pieces_.size() && pieces_[index].introduces()) ++index;
    return index;
  }

  std::string text() const {
    std::string text;
    std::size_t first_left = 0;
    for (std::size_t index = 0; index < pieces_.size(); ++index) {
      if (!taken_[index]) continue;
      const Piece& piece = pieces_[index];
      append_gap(text, first_left, index, piece.role == Piece::Role::Inner);
      text += page_.text_of(piece.span);
      first_left = index + 1;
    }
    append_gap(text, first_left, pieces_.size(), false);
    const std::string note = wanted_.note([this](Span tab) { return shows(tab); });
    while (!note.empty() && !text.ends_with("\n\n")) text += '\n';
    return text + note;
  }

 private:
  std::string marker(Span gap) const {
    return markers_ == Markers::Plain ? "[...]" : gap_marker(gap);
  }

  void flip(std::size_t index) {
    const std::size_t gap_before = index > 0 && !taken_[index - 1] ? 1 : 0;
    const std::size_t gap_after = index + 1 < taken_.size() && !taken_[index + 1] ? 1 : 0;
    taken_[index] = !taken_[index];
    if (taken_[index]) {
      bytes_ += pieces_[index].span.size();
      gaps_ = gaps_ + gap_before + gap_after - 1;
    } else {
      bytes_ -= pieces_[index].span.size();
      gaps_ = gaps_ + 1 - gap_before - gap_after;
    }
  }

  // A blank line would end a table, so inside a block a marker has none around it.
  void append_gap(std::string& text, std::size_t first, std::size_t end, bool inside_block) const {
    if (first == end) return;
    const Span gap{pieces_[first].span.begin, pieces_[end - 1].span.end};
    if (!text.empty() && !text.ends_with('\n')) text += '\n';
    if (!text.empty() && !inside_block && !text.ends_with("\n\n")) text += '\n';
    text += marker(gap);
    text += inside_block || gap.end == pieces_.back().span.end ? "\n" : "\n\n";
  }

  const Structure& page_;
  OneLanguage wanted_;
  std::size_t note_room_;
  std::vector<Piece> pieces_;
  std::vector<bool> taken_;
  Markers markers_;
  std::size_t gap_cost_;
  std::size_t bytes_ = 0;
  std::size_t gaps_ = 1;
};

}  // namespace devknowledge::markdown
