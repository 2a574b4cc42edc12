#pragma once

#include <cstdio>
#include <filesystem>
#include <string>
#include <vector>

namespace devknowledge::tool {

/// Makes the standard streams carry UTF-8 byte for byte. Returns the arguments after the program's
/// name, in UTF-8.
std::vector<std::string> start_process(int argc, char** argv);

/// Where the user's programs keep their caches. It is relative if that is not known.
std::filesystem::path cache_folder();

/// Removes an environment variable, for the libraries of this process too. Not thread-safe.
void unset_variable(const char* name);

/// For reading. Null, with errno set, if that fails.
std::FILE* open_binary_file(const std::filesystem::path& path);

}  // namespace devknowledge::tool
