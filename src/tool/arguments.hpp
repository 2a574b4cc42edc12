#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "devknowledge/models.hpp"
#include "exit_code.hpp"

namespace devknowledge::tool {

enum class Command { Search, Get, Answer, Context, Mcp, Quota, Cache, Emulator };
enum class Format { Text, Json, Jsonl };
enum class Protocol { Rest, Mcp, Grpc };

/// The command line. The help in options.cpp describes each field.
struct Arguments {  // NOLINT(clang-analyzer-optin.performance.Padding): grouped by command
  Command command = Command::Search;

  Format format = Format::Text;
  Protocol transport = Protocol::Rest;
  std::string store;
  std::string endpoint;
  std::string mirror;  ///< From the flag or the variable. Empty for the service.
  std::optional<Duration> timeout;
  std::optional<int> quota;
  bool burst = false;
  bool offline = false;
  bool verbose = false;

  std::string query;
  std::optional<std::size_t> limit;
  std::string filter;
  std::vector<std::string> sources;
  bool full = false;

  std::vector<std::string> names;
  std::vector<std::string> name_files;
  DocumentView view = DocumentView::Unspecified;
  std::string fields;
  std::string out_dir;
  bool frontmatter = false;
  bool refresh = false;
  std::vector<std::string> follow;
  bool prune = false;
  bool overwrite = false;
  bool report = false;

  bool outline = false;
  bool chunks = false;
  bool samples = false;
  std::string section;
  std::string language;
  std::optional<std::size_t> offset;
  std::optional<std::size_t> max_bytes;

  bool clear_cache = false;

  std::string corpus;
  std::uint16_t port = 0;
  Duration latency{};
  bool sse = false;
};

/// Gives an ExitCode once it has printed help, the version or a mistake.
std::variant<Arguments, ExitCode> parse_arguments(std::vector<std::string> words);

}  // namespace devknowledge::tool
