#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace devknowledge::corpus {

/// Where a resource name goes below a mirror's folder, with slashes. Different names get different
/// paths.
std::string path_of(std::string_view name, std::string_view extension);

/// The name that goes to `path`, if any does.
std::optional<std::string> name_at(std::string_view path, std::string_view extension);

}  // namespace devknowledge::corpus
