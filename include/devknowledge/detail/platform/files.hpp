#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <string>
#include <system_error>

namespace devknowledge::detail {

#ifdef _WIN32
inline constexpr bool on_windows = true;
#else
inline constexpr bool on_windows = false;
#endif

/// A path that is not a folder, and cannot become one.
inline constexpr const char* null_device = on_windows ? R"(\\.\NUL)" : "/dev/null";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

/// Opens a file that child processes do not inherit. Null, with errno set, if that fails.
File open_to_read(const std::string& path);

/// Where the user's programs keep their settings. Empty if that is not known.
std::filesystem::path settings_folder();

/// The system's file of trusted roots, and its hashed folder of them, for a libcurl that has no
/// roots of its own here. Empty where the system has none.
/// @{
std::string system_roots_file();
std::string system_roots_folder();
/// @}

/// Makes an empty file that only its owner may read. One that is there already is left alone.
std::error_code create_private_file(const std::filesystem::path& path);

}  // namespace devknowledge::detail
