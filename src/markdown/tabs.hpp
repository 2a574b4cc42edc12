#pragma once

#include <cstddef>
#include <span>

#include "structure.hpp"

namespace devknowledge::markdown {

/// Sets Heading::tab for each heading that is a tab, while the sections still have their written
/// levels. Tab::sample and Tab::own_end are left for nest_headings().
void find_tabs(Structure& page);

/// Puts each heading under its true parent, and works out where sections and samples end.
void nest_headings(Structure& page);

/// The blocks between a heading and the next one.
inline std::span<const Block> body_of(const Structure& page, std::size_t heading) {
  const std::size_t first = page.headings[heading].block + 1;
  const bool is_last = heading + 1 == page.headings.size();
  const std::size_t end = is_last ? page.blocks.size() : page.headings[heading + 1].block;
  return std::span(page.blocks).subspan(first, end - first);
}

}  // namespace devknowledge::markdown
