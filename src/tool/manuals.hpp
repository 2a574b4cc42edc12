#pragma once

#include <CLI/CLI.hpp>

#include <string>

namespace devknowledge::tool {

enum class Manual { ManPage, Bash, Zsh };

/// The man page or a completion script, from the definition of the options.
std::string write_manual(const CLI::App& app, Manual kind);

}  // namespace devknowledge::tool
