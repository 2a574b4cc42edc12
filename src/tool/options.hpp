#pragma once

#include <CLI/CLI.hpp>

#include <optional>

#include "arguments.hpp"
#include "manuals.hpp"

namespace devknowledge::tool {

/// Gives `app` the tool's commands, their options and their help. Parsing then fills `arguments`,
/// and sets `manual` if one is asked for.
void define_options(CLI::App& app, Arguments& arguments, std::optional<Manual>& manual);

}  // namespace devknowledge::tool
