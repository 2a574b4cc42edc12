#pragma once

#include <cstddef>
#include <optional>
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

/// What follows the "#", if `name` is a "#fragment" or a URL with one, and not a title.
std::optional<std::string_view> fragment_in(std::string_view name);

/// The offset that a fragment, without its "#", points to.
std::optional<std::size_t> follow_fragment(const Structure& page, std::string_view escaped);

}  // namespace devknowledge::markdown
