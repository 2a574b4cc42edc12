#pragma once

#include <string>
#include <string_view>

namespace devknowledge::markdown {

/// `text` with characters in place of numeric entities and the common named ones, such as "&amp;".
std::string decode_entities(std::string_view text);

}  // namespace devknowledge::markdown
