#pragma once

#include <filesystem>

namespace devknowledge::mirror {

/// Whether `path` is itself a symbolic link or, on Windows, a junction.
bool is_link(const std::filesystem::path& path);

}  // namespace devknowledge::mirror
