#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "one_language.hpp"
#include "structure.hpp"

namespace devknowledge::markdown {

/// What an excerpt takes or leaves whole: a block, or some lines or rows of an oversized one.
struct Piece {
  enum class Role {
    Body,
    Heading,
    Opening,  ///< Of an oversized block: its fence or its header.
    Inner,    ///< The lines or rows after an opening, and the fence or tag that closes them.
  };

  Role role = Role::Body;
  Span span{};
  int level = 0;  ///< Of a heading.
  /// The index of the piece without which this one cannot be read. That may need another.
  std::optional<std::size_t> needs{};
  bool is_tab = false;  ///< Of a heading.

  /// Whether it is worth showing only with what follows it.
  bool introduces() const { return role == Role::Heading || role == Role::Opening; }
};

/// Cuts the blocks of `range` for a budget. The pieces leave no gaps but for hidden tabs.
std::vector<Piece> cut_into_pieces(const Structure& page, Span range, std::size_t max_bytes,
                                   const OneLanguage& wanted);

/// INVALID_ARGUMENT unless `max_bytes` holds any one character.
Status check_budget(std::size_t max_bytes);

/// The index of the piece that holds `offset`.
std::size_t piece_at(const std::vector<Piece>& pieces, std::size_t offset);

/// The size of the longest start of `text` that is within `max_bytes` and ends at a line break, or
/// else at a space, or else between characters.
std::size_t natural_cut(std::string_view text, std::size_t max_bytes);

}  // namespace devknowledge::markdown
