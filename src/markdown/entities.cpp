// md4c reports entities, but keeps its decoder private to its HTML renderer.
#include "entities.hpp"

#include <charconv>
#include <cstdint>
#include <map>
#include <optional>

namespace devknowledge::markdown {
namespace {

// `name` is what stands between "&" and ";".
std::optional<std::uint32_t> code_point_of(std::string_view name) {
  static const std::map<std::string_view, std::uint32_t> named{
      {"amp", '&'},      {"apos", '\''},    {"gt", '>'},       {"lt", '<'},
      {"quot", '"'},     {"nbsp", ' '},     {"copy", 0xa9},    {"reg", 0xae},
      {"times", 0xd7},   {"ndash", 0x2013}, {"mdash", 0x2014}, {"lsquo", 0x2018},
      {"rsquo", 0x2019}, {"ldquo", 0x201c}, {"rdquo", 0x201d}, {"hellip", 0x2026},
      {"trade", 0x2122}, {"larr", 0x2190},  {"rarr", 0x2192},  {"ne", 0x2260},
      {"le", 0x2264},    {"ge", 0x2265}};
  if (!name.starts_with('#')) {
    const auto found = named.find(name);
    return found == named.end() ? std::nullopt : std::optional(found->second);
  }
  const bool is_hex = name.starts_with("#x") || name.starts_with("#X");
  name.remove_prefix(is_hex ? 2 : 1);
  std::uint32_t code = 0;
  const char* end = name.data() + name.size();
  if (std::from_chars(name.data(), end, code, is_hex ? 16 : 10).ptr != end) return std::nullopt;
  const bool is_control = code < 0x20 || (code >= 0x7f && code < 0xa0);
  const bool is_surrogate = code >= 0xd800 && code < 0xe000;
  if (is_control || is_surrogate || code > 0x10ffff) return std::nullopt;
  return code;
}

void append_utf8(std::string& text, std::uint32_t code) {
  const auto append = [&text](std::uint32_t byte) { text += static_cast<char>(byte); };
  const auto append_six_bits = [&](unsigned shift) { append(0x80U | ((code >> shift) & 0x3fU)); };
  if (code < 0x80) return append(code);
  if (code < 0x800) {
    append(0xc0U | (code >> 6U));
  } else if (code < 0x10000) {
    append(0xe0U | (code >> 12U));
    append_six_bits(6);
  } else {
    append(0xf0U | (code >> 18U));
    append_six_bits(12);
    append_six_bits(6);
  }
  append_six_bits(0);
}

}  // namespace

std::string decode_entities(std::string_view text) {
  constexpr std::size_t longest_entity = 10;
  std::string decoded;
  for (std::size_t at = text.find('&'); at != text.npos; at = text.find('&')) {
    decoded += text.substr(0, at);
    text.remove_prefix(at + 1);
    const std::size_t end = text.substr(0, longest_entity).find(';');
    const auto code = end == text.npos ? std::nullopt : code_point_of(text.substr(0, end));
    append_utf8(decoded, code.value_or('&'));
    if (code) text.remove_prefix(end + 1);
  }
  return decoded.append(text);
}

}  // namespace devknowledge::markdown
