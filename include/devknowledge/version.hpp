#pragma once

#include <string_view>

namespace devknowledge {

/// The library's version, as major.minor.patch.
inline constexpr std::string_view version = "0.3.0";

}  // namespace devknowledge
