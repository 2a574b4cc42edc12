#include "arguments.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <map>

#include "devknowledge/version.hpp"
#include "text.hpp"

namespace devknowledge::tool {
namespace {

constexpr const char* overview = R"(Examples:
  devknowledge search create a storage bucket
  devknowledge get https://docs.cloud.google.com/storage/docs/creating-buckets
  devknowledge get --from urls.txt --out-dir mirror
  devknowledge answer "How do I create a bucket?"

Set DEVELOPERKNOWLEDGE_API_KEY, or use Application Default Credentials.
For a command's options, run: devknowledge COMMAND --help

Exit codes: 0 success, 1 other, 2 usage, 3 not found, 4 credentials, 5 quota,
6 network.)";

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Enum& target,
                        const std::vector<std::pair<std::string, Enum>>& choices,
                        const std::string& help) {
  std::string list;
  for (const auto& choice : choices) (list += list.empty() ? "" : "|") += choice.first;
  const auto choose = [=, &target](const std::string& word) {
    for (const auto& [text, value] : choices) {
      if (text == word) return static_cast<void>(target = value);
    }
    throw CLI::ValidationError(name + " takes " + list + ", not \"" + word + '"');
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name(list);
}

template <class Target>
CLI::Option* add_time(CLI::App& app, const std::string& name, Target& target,
                      const std::string& help) {
  const auto read = [name, &target](const std::string& text) {
    const std::map<std::string, double> units{
        {"", 1}, {"ms", .001}, {"s", 1}, {"m", 60}, {"h", 3600}};
    char* end = nullptr;
    const double count = std::strtod(text.c_str(), &end);
    const auto unit = units.find(end);
    if (unit == units.end() || !(count > 0 && count * unit->second < 1e9)) {
      throw CLI::ValidationError(name + " takes a time such as 500ms, 30s or 5m, not \"" + text +
                                 '"');
    }
    target = std::chrono::round<Duration>(std::chrono::duration<double>(count * unit->second));
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("TIME");
}

template <class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target, int least, int most,
                        const std::string& help) {
  return app.add_option(name, target, help)
      ->check(CLI::Range(least, most).description(""))
      ->type_name("N");
}

CLI::Option* add_list(CLI::App& app, const std::string& name, std::vector<std::string>& target,
                      const std::string& help) {
  return app.add_option(name, target, help)
      ->expected(1)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void add_common(CLI::App& app, Arguments& to) {
  app.option_defaults()->group("Common options");
  add_choice(app, "-f,--format", to.format,
             {{"text", Format::Text}, {"json", Format::Json}, {"jsonl", Format::Jsonl}},
             "JSON uses the service's field names");
  add_time(app, "--timeout", to.timeout, "Stop after this long, such as 30s or 5m");
  add_number(app, "--quota", to.quota, 0, 1'000'000, "Requests a minute (100); 0 for no limit");
  app.add_flag("-v,--verbose", to.verbose, "Log each request to stderr");
  // The emulator has no use for these, but a wrapper may add them to every command.
  if (app.get_name() == "emulator") app.option_defaults()->group("");
  add_choice(app, "--transport", to.transport,
             {{"rest", Protocol::Rest}, {"mcp", Protocol::Mcp}, {"grpc", Protocol::Grpc}},
             "How to call the service (rest)");
  app.add_option("--store", to.store, "Where runs share cache and quota")
      ->type_name("none|PATH|redis://...")
      ->envname("DEVKNOWLEDGE_STORE");
  app.add_option("--endpoint", to.endpoint, "A server other than Google's")->type_name("URL");
}

// Words need no quotes around them.
void add_query(CLI::App& app, Arguments& to, const std::string& help) {
  const auto join = [&to](const std::vector<std::string>& words) {
    to.query = CLI::detail::join(words, " ");
  };
  app.add_option_function<std::vector<std::string>>("QUERY", join, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("")
      ->required();
  add_list(app, "--source", to.sources, "Only this site, such as web.dev; repeatable")
      ->type_name("HOST");
  app.add_option("--filter", to.filter, "Such as 'content_length_bytes < 20000'")
      ->type_name("EXPR");
  app.add_flag("--refresh", to.refresh, "Ask the service, not the cache");
}

std::array<CLI::Option*, 2> add_page_output(CLI::App& app, Arguments& to) {
  const CLI::Validator named([](const std::string& path) { return path.empty() ? "is empty" : ""; },
                             "");
  return {app.add_option("--out-dir", to.out_dir, "Save each page as DIR/host/path.md")
              ->check(named)
              ->type_name("DIR"),
          app.add_flag("--frontmatter", to.frontmatter, "Start each page with its fields as YAML")};
}

void add_search(CLI::App& app, Arguments& to) {
  add_query(app, to, "What to look for");
  add_number(app, "-n,--limit", to.limit, 1, 1'000'000, "How many passages (5)");
  app.add_option("--fields", to.fields, "Only these, such as 'title,uri'")->type_name("MASK");
  CLI::Option* full = app.add_flag("--full", to.full, "Give the whole pages behind the passages");
  for (CLI::Option* option : add_page_output(app, to)) option->needs(full);
}

void add_get(CLI::App& app, Arguments& to) {
  app.add_option("NAME", to.names, "A URL, host/path or documents/host/path")
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("");
  add_list(app, "--from", to.name_files, "Read names, one to a line; - for stdin")
      ->type_name("FILE");
  add_choice(app, "--view", to.view,
             {{"basic", DocumentView::Basic},
              {"content", DocumentView::Content},
              {"full", DocumentView::Full}},
             "basic leaves the content out");
  app.add_option("--fields", to.fields, "Only these, such as 'title,updateTime'")
      ->type_name("MASK");
  add_page_output(app, to);
  app.add_flag("--refresh", to.refresh, "Fetch again what is cached or saved");
}

void add_emulator(CLI::App& app, Arguments& to) {
  app.add_option("PAGES", to.corpus, "A folder of host/path.md files, or a JSONL file")
      ->type_name("");
  add_number(app, "--port", to.port, 0, 65535, "On 127.0.0.1 (any free one)");
  add_time(app, "--latency", to.latency, "Wait before each reply");
  app.add_flag("--sse", to.sse, "Send MCP replies as Server-Sent Events");
  app.footer(
      "Prints the variables that point a client at it, and serves until Ctrl-C.\n"
      "Without PAGES it serves a few made-up ones.");
}

void add_commands(CLI::App& app, Arguments& to) {
  const auto add = [&](Command command, const char* name, const char* help) -> CLI::App& {
    return *app.add_subcommand(name, help)->group("Commands")->callback([&to, command] {
      to.command = command;
    });
  };
  add_search(add(Command::Search, "search", "Find passages of documentation"), to);
  add_get(add(Command::Get, "get", "Print or save whole pages"), to);
  add_query(add(Command::Answer, "answer", "Answer a question, with sources"), to, "The question");
  add(Command::Quota, "quota", "Show the quota used by all runs on the store");
  add_choice(add(Command::Cache, "cache", "Show the cache's size, or clear it"), "ACTION",
             to.clear_cache, {{"size", false}, {"clear", true}}, "Without one, size");
  add_emulator(add(Command::Emulator, "emulator", "Serve pages locally, as the service does"), to);
  for (CLI::App* command : app.get_subcommands({})) add_common(*command, to);
}

ExitCode report_mistake(const CLI::App& app, std::string message, const std::string& first_word) {
  const bool known = !app.get_subcommands().empty();
  if (first_word.starts_with('-')) {
    message = "The command comes first, and its options after it";
  } else if (!known) {
    message = "There is no command \"" + first_word + '"';
  }
  std::cerr << "devknowledge: " << printable(message) << ".\nSee: devknowledge "
            << (known ? app.get_subcommands().front()->get_name() + ' ' : "") << "--help\n";
  return ExitCode::Usage;
}

}  // namespace

std::variant<Arguments, ExitCode> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Search and fetch Google's developer documentation.", "devknowledge");
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "devknowledge " + std::string(version), "Show the version");
  app.option_defaults()->take_last();
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(1);
  add_commands(app, arguments);
  app.footer(overview);
  if (argc < 2) return std::cerr << app.help(), ExitCode::Usage;
  std::vector<const char*> words(argv, argv + argc);
  if (words[1] == std::string_view("help")) {
    words.erase(words.begin() + 1);
    words.push_back("--help");
  }
  try {
    app.parse(argc, words.data());
    return arguments;
  } catch (const CLI::Success& request) {
    return app.exit(request), ExitCode::Success;
  } catch (const CLI::ParseError& error) {
    return report_mistake(app, error.what(), argv[1]);
  }
}

}  // namespace devknowledge::tool
