#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/time.hpp"

// For the tool and its parts: text that is safe for a terminal, JSON or YAML, and figures in words.
namespace devknowledge {

/// The code point and size of the character that starts `text`, if terminals or YAML treat it
/// specially; else a size of 0.
inline std::pair<unsigned, std::size_t> special_character(std::string_view text) {
  const auto byte = [text](std::size_t i) {
    return i < text.size() ? unsigned{static_cast<unsigned char>(text[i])} : 0U;
  };
  if (byte(0) < 0x20 || byte(0) == 0x7f) return {byte(0), 1};
  if (byte(0) == 0xc2 && byte(1) >= 0x80 && byte(1) < 0xa0) return {byte(1), 2};
  if (byte(0) != 0xe2 && byte(0) != 0xef) return {};
  const unsigned point = (byte(0) & 0xfU) << 12U | (byte(1) & 0x3fU) << 6U | (byte(2) & 0x3fU);
  const bool special = point == 0x2028 || point == 0x2029 || point == 0xfeff || point >= 0xfffe;
  return {point, special && text.size() >= 3 ? 3 : 0};
}

template <class Replace>
std::string replace_special(std::string_view text, const Replace& replace) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [point, size] = special_character(text);
    if (size == 0) {
      result += text.front();
    } else {
      result += replace(point);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

/// Keeps line breaks and tabs, and shows other control characters as U+FFFD.
inline std::string printable(std::string_view text) {
  return replace_special(text, [](unsigned point) {
    if (point == '\r' || point == 0xfeff) return "";
    if (point == '\n' || point == 0x2028 || point == 0x2029) return "\n";
    return point == '\t' ? "\t" : "\xef\xbf\xbd";
  });
}

inline std::string one_line(std::string_view text) {
  return replace_special(text, [](unsigned /*point*/) { return " "; });
}

/// One line of JSON with the same value, and with nothing that a terminal would act on.
inline std::string escape_special(std::string_view json) {
  return replace_special(json, [](unsigned point) {
    std::array<char, 12> escape{};
    std::snprintf(escape.data(), escape.size(), "\\u%04x", point);
    return std::string(escape.data());
  });
}

/// A string that JSON and YAML both read back as `text`.
inline std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return escape_special(result) + '"';
}

/// Only ASCII changes, whatever the locale.
inline std::string in_lower_case(std::string text) {
  for (char& c : text) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return text;
}

/// "1 page", "2 pages".
inline std::string counted(std::uint64_t count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

/// "42 s", "3 min 5 s", "7 h 10 min" or "3 days", rounded up.
inline std::string time_span(Duration duration) {
  const auto seconds = std::chrono::ceil<std::chrono::seconds>(duration).count();
  const auto text = [](std::int64_t count, const char* unit) {
    return std::to_string(count) + unit;
  };
  if (seconds <= 90) return text(seconds, " s");
  if (seconds < 3600) return text(seconds / 60, " min ") + text(seconds % 60, " s");
  if (duration >= std::chrono::hours(48)) return text(seconds / 86400, " days");
  return text(seconds / 3600, " h ") + text(seconds / 60 % 60, " min");
}

inline std::string copy_of_age(Duration age) { return "a copy from " + time_span(age) + " ago"; }

}  // namespace devknowledge
