#include "arguments.hpp"

#include <algorithm>
#include <iostream>

#include "devknowledge/settings.hpp"
#include "options.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

// CLI11 can read a variable itself, but its newer versions ignore a bad value.
void apply_quota_variable(CLI::App& command) try {
  CLI::Option* quota = command.get_option_no_throw("--quota");
  const std::string value = read_variable("DEVKNOWLEDGE_QUOTA");
  if (quota != nullptr && quota->empty() && !value.empty()) {
    quota->add_result(value)->run_callback();
  }
} catch (const CLI::ParseError&) {
  throw CLI::ValidationError("DEVKNOWLEDGE_QUOTA takes a number of requests, as --quota does");
}

// CLI11 cannot express these: one depends on a value, and not every command has --refresh.
void refuse_conflicts(const Arguments& arguments) {
  if (arguments.offline && arguments.refresh) throw CLI::ExcludesError("--offline", "--refresh");
  if (arguments.command == Command::Mcp && arguments.format != Format::Text &&
      arguments.max_bytes) {
    throw CLI::ExcludesError("--format json, which gives whole pages,", "--max-bytes");
  }
}

// A mirror has no cache, so --offline has nothing to change.
void choose_mirror(Arguments& arguments) {
  std::string& mirror = arguments.mirror;
  if (mirror.empty()) mirror = read_variable("DEVKNOWLEDGE_MIRROR");
  if (in_lower_case(mirror) == "none") mirror.clear();
  if (!mirror.empty()) arguments.offline = false;
}

// An unknown option's value is left out, as in `--key SECRET`.
std::string unknown_options(const CLI::App& command) {
  std::string names;
  for (const std::string& word : command.remaining()) {
    if (word.size() > 1 && word.starts_with('-')) {
      names += ' ' + word.substr(0, word.find_first_of("= "));
    }
  }
  return names;
}

std::string describe_mistake(const CLI::App& app, const CLI::ParseError& error,
                             const std::vector<std::string>& words) {
  if (std::any_of(words.begin(), words.end(), looks_like_secret)) {
    return "Credentials come from DEVELOPERKNOWLEDGE_API_KEY or a file, never from an argument";
  }
  if (words.front().starts_with('-')) return "The command comes first, and its options after it";
  if (app.get_subcommands().empty()) return "There is no command \"" + words.front() + '"';
  const CLI::App& command = *app.get_subcommands().front();
  const std::string unknown = unknown_options(command);
  if (unknown.empty()) return error.what();
  std::string message = "There is no option" + unknown;
  if (command.get_option_no_throw("QUERY") == nullptr) return message;
  return message + ". If it is part of the query, write: devknowledge " + command.get_name() +
         " --" + unknown + " ...";
}

// Puts a space before each word that is text, but that CLI11 would take for something else. That
// is all that follows "--", which CLI11 reads as the end of the command once it has a first word of
// text, as it always reads "++". No option's name has a space, so "--dry_run flag" is text too.
std::vector<std::string> with_text_marked(const std::vector<std::string>& words) {
  std::vector<std::string> marked;
  bool options_ended = false;
  for (const std::string& word : words) {
    if (word == "--" && !options_ended) {
      options_ended = true;
      continue;
    }
    const bool has_space_in_name = word.find(' ') < word.find('=');
    const bool is_dashed_text = word.starts_with('-') && (options_ended || has_space_in_name);
    marked.push_back(is_dashed_text || word == "++" ? ' ' + word : word);
  }
  return marked;
}

}  // namespace

std::variant<Arguments, ExitCode> parse_arguments(std::vector<std::string> words) {
  Arguments arguments;
  CLI::App app("Search and fetch Google's developer documentation.", "devknowledge");
  std::optional<Manual> manual;
  define_options(app, arguments, manual);
  if (words.empty() || words == std::vector<std::string>{"--"}) {
    std::cerr << app.help();
    return ExitCode::Usage;
  }
  if (words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  words = with_text_marked(words);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
    apply_quota_variable(*app.get_subcommands().front());
    refuse_conflicts(arguments);
    choose_mirror(arguments);
    if (!manual) return arguments;
    std::cout << write_manual(app, *manual);
    return ExitCode::Success;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::Success;
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + ' ';
    std::cerr << "devknowledge: " << printable(describe_mistake(app, error, words))
              << "\nSee: devknowledge " << command << "--help\n";
    return ExitCode::Usage;
  }
}

}  // namespace devknowledge::tool
