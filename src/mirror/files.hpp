#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>

#include "devknowledge/settings.hpp"
#include "devknowledge/status.hpp"
#include "text/files.hpp"

namespace devknowledge::mirror {

namespace fs = std::filesystem;

/// For what belongs to one copy of a mirror, such as its lock and its index. Git ignores it.
inline fs::path local_folder_of(const fs::path& root) { return root / ".devknowledge" / "local"; }

Status cannot_write(const fs::path& path, const std::string& reason);
/// A full disk is DATA_LOSS.
Status cannot_write(const fs::path& path, std::error_code error);

/// Whether two files say the same. Git and editors change line ends and byte order marks.
bool is_same_text(std::string_view a, std::string_view b);

/// Makes a folder that git ignores, and checks that it can be written to.
Status make_ignored_folder(const fs::path& path);

/// Replaces a file in one step, by way of a draft in `drafts`.
Status replace_file(const fs::path& path, std::string_view text, const fs::path& drafts);

}  // namespace devknowledge::mirror
