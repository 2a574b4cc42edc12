#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "structure.hpp"

namespace devknowledge::markdown {

/// The ids that the tags in `html` declare, and the names of its `a` tags.
std::vector<std::string> anchors_in_html(std::string_view html);

/// Removes attributes such as "{#id}" or "{: #id .wide}" from the end of a title, and returns the
/// id. Empty if there is none.
std::string take_anchor(std::string& title);

/// Moves each anchor that stands alone above a heading to that heading, and sets Heading::anchor.
void name_headings(Structure& page);

/// The offset that a fragment, without its "#", points to.
std::optional<std::size_t> follow_fragment(const Structure& page, std::string_view fragment);

}  // namespace devknowledge::markdown
