#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/detail/base/require_cpp20.hpp"

namespace devknowledge::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr char to_lower(char c) { return is_upper(c) ? static_cast<char>(c - 'A' + 'a') : c; }
constexpr bool is_alnum(char c) {
  return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}
constexpr bool is_control(char c) { return static_cast<unsigned char>(c) < 0x20 || c == 0x7f; }
constexpr bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

constexpr bool has_control(std::string_view text) {
  for (const char c : text) {
    if (is_control(c)) return true;
  }
  return false;
}

constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

constexpr std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  const std::size_t first = text.find_first_not_of(space);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(space) - first + 1);
}

/// ASCII only, so that the result does not depend on the locale.
inline std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = to_lower(c);
  return result;
}

inline std::string snake_case(std::string_view camel) {
  std::string result;
  for (const char c : camel) {
    if (is_upper(c)) result += '_';
    result += to_lower(c);
  }
  return result;
}

/// Whether `word` is the name `camel`, in camelCase or in snake_case.
constexpr bool names_field(std::string_view word, std::string_view camel) {
  if (word.size() <= camel.size()) return word == camel;
  for (const char c : camel) {
    if (is_upper(c)) {
      if (!word.starts_with('_')) return false;
      word.remove_prefix(1);
    }
    if (!word.starts_with(to_lower(c))) return false;
    word.remove_prefix(1);
  }
  return word.empty();
}

/// The whole of `text` as a decimal integer.
inline std::optional<std::int64_t> parse_integer(std::string_view text) {
  std::int64_t value = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

/// The size of the well-formed UTF-8 character that starts `text`, or 0.
constexpr std::size_t character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return 1;
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
  std::uint32_t point = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if (!is_continuation(text[i])) return 0;
    point = point << 6U | (static_cast<unsigned char>(text[i]) & 0x3fU);
  }
  const bool overlong = point < (size == 4 ? 0x10000U : size == 3 ? 0x800U : 0x80U);
  const bool surrogate = point >= 0xd800 && point <= 0xdfff;
  return overlong || surrogate || point > 0x10ffff ? 0 : size;
}

/// Compilers test a fixed number of bytes in one step.
inline constexpr std::size_t ascii_run = 16;
constexpr bool starts_with_ascii_run(std::string_view text) {
  unsigned char bits = 0;
  for (std::size_t i = 0; i < ascii_run; ++i) bits |= static_cast<unsigned char>(text[i]);
  return bits < 0x80;
}

/// The number of code points, or nothing if `text` is not UTF-8.
constexpr std::optional<std::size_t> count_characters(std::string_view text) {
  std::size_t count = 0;
  for (; !text.empty(); ++count) {
    for (; text.size() > ascii_run && starts_with_ascii_run(text); count += ascii_run)
      text.remove_prefix(ascii_run);
    const std::size_t size = character_size(text);
    if (size == 0) return std::nullopt;
    text.remove_prefix(size);
  }
  return count;
}

/// About `limit` bytes of `text` as one line of UTF-8 that is safe in a log or a terminal.
inline std::string excerpt(std::string_view text, std::size_t limit = 200) {
  std::string result;
  while (!text.empty() && result.size() < limit) {
    const std::size_t size = character_size(text);
    const bool c1 = size == 2 && text[0] == '\xc2' && static_cast<unsigned char>(text[1]) < 0xa0;
    if (size == 0) {
      result += "\xef\xbf\xbd";
    } else if (c1 || is_control(text[0])) {
      result += ' ';
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return text.empty() ? result : result + "...";
}

/// `text` with a full stop, unless it has its own ending, so that another sentence can follow.
inline std::string as_sentence(std::string_view text) {
  std::string sentence(trim(text));
  if (!sentence.empty() && !contains(".!?", std::string_view(&sentence.back(), 1))) sentence += '.';
  return sentence;
}

/// Base64 with padding. libcurl does not export its own, and libcrypto is optional.
inline std::string base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    std::uint32_t bits = 0;
    for (const char c : group) bits = bits << 8U | static_cast<unsigned char>(c);
    bits <<= 8 * (3 - group.size());
    for (std::size_t i = 0; i < 4; ++i) {
      text += i <= group.size() ? digits[bits >> (18 - 6 * i) & 63U] : '=';
    }
  }
  return text;
}

/// FNV-1a in 16 hex digits. Stores depend on it being the same in every build.
inline std::string digest(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  std::string hex(16, '0');
  for (std::size_t i = 16; i-- > 0; hash >>= 4U) hex[i] = "0123456789abcdef"[hash & 15U];
  return hex;
}

/// Writes what `replace` makes of each percent-escape's byte. A stray '%' stays.
template <class Replace>
std::string replace_escapes(std::string_view text, Replace replace) {
  std::string result;
  for (std::size_t percent = text.find('%'); percent != text.npos; percent = text.find('%')) {
    result += text.substr(0, percent);
    const std::string_view digits = text.substr(percent + 1, 2);
    unsigned char byte = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), byte, 16).ptr;
    const bool is_escape = end - digits.data() == 2;
    result += is_escape ? replace(byte) : "%";
    text.remove_prefix(percent + (is_escape ? 3 : 1));
  }
  return result.append(text);
}

}  // namespace devknowledge::detail
