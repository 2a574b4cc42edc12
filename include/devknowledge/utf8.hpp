#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <string>
#include <string_view>

#include "devknowledge/detail/base/text.hpp"

namespace devknowledge {

/// `text` with U+FFFD in place of each byte that is not UTF-8.
inline std::string as_utf8(std::string text) {
  if (detail::count_characters(text)) return text;
  std::string repaired;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t size = detail::character_size(rest);
    repaired += size == 0 ? "\xef\xbf\xbd" : rest.substr(0, size);
    rest.remove_prefix(size == 0 ? 1 : size);
  }
  return repaired;
}

/// `text` without a byte order mark at its start.
constexpr std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xef\xbb\xbf";
  return text.starts_with(bom) ? text.substr(bom.size()) : text;
}

/// The longest start of UTF-8 `text` that is within `max_bytes` and splits no character.
constexpr std::string_view utf8_prefix(std::string_view text, std::size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  while (max_bytes > 0 && detail::is_continuation(text[max_bytes])) --max_bytes;
  return text.substr(0, max_bytes);
}

/// A part of a URL with its percent-escapes decoded.
inline std::string percent_decoded(std::string_view text) {
  return detail::replace_escapes(
      text, [](unsigned char byte) { return std::string(1, static_cast<char>(byte)); });
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
