#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

#include "devknowledge/settings.hpp"
#include "devknowledge/status.hpp"

namespace devknowledge::mirror {

namespace fs = std::filesystem;

Status cannot_write(const fs::path& path, const std::string& reason);
/// A full disk is DATA_LOSS.
Status cannot_write(const fs::path& path, std::error_code error);

/// Nothing unless it is a regular file that can be read.
std::optional<std::string> read_file(const fs::path& path);

/// Replaces a file in one step, by way of a draft in `drafts`.
Status replace_file(const fs::path& path, std::string_view text, const fs::path& drafts);

}  // namespace devknowledge::mirror
