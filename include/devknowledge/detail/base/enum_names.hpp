#pragma once

#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <string_view>
#include <type_traits>

// Every public enum has a to_string() beside it, and one operator prints them all.
namespace devknowledge {
namespace detail {

/// `names` are those of an enum that counts from zero.
template <class Enum>
constexpr std::string_view enum_name(Enum value, std::initializer_list<const char*> names) {
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names.begin()[index] : "?";
}

}  // namespace detail

/// Prints an enum's name. A nested namespace with enums needs a using-declaration of this.
template <class Traits, class Enum, class = std::enable_if_t<std::is_enum_v<Enum>>>
auto operator<<(std::basic_ostream<char, Traits>& out, Enum value)
    -> decltype(out << to_string(value)) {
  return out << to_string(value);
}

}  // namespace devknowledge
