#include "options.hpp"

#include <array>
#include <string>
#include <vector>

#include "devknowledge/version.hpp"
#include "mcp_server/protocol.hpp"
#include "option_kinds.hpp"

namespace devknowledge::tool {
namespace {

constexpr const char* overview = R"(Examples:
  devknowledge search create a storage bucket
  devknowledge get https://docs.cloud.google.com/storage/docs/creating-buckets
  devknowledge get --from urls.txt --out-dir mirror
  devknowledge search --mirror mirror bucket locations
  devknowledge context --max-bytes 4000 "How do I create a bucket?"
  devknowledge answer "How do I create a bucket?"

Search and get need no key. For answers and a quota of your own, set
DEVELOPERKNOWLEDGE_API_KEY, or use Application Default Credentials.
For a command's options, run: devknowledge COMMAND --help

Exit codes: 0 success, 1 other, 2 usage, 3 not found, 4 credentials, 5 quota,
6 network.)";

constexpr int most_bytes = 1'000'000'000;

CLI::Validator not_empty() {
  return {[](const std::string& path) { return path.empty() ? "is empty" : ""; }, ""};
}

void add_common(CLI::App& app, Arguments& to) {
  app.option_defaults()->group("Common options");
  add_choice(app, "-f,--format", to.format,
             {{"text", Format::Text}, {"json", Format::Json}, {"jsonl", Format::Jsonl}},
             "JSON uses the service's field names");
  add_time(app, "--timeout", to.timeout, "Stop after this long, such as 30s or 5m");
  add_number(app, "--quota", to.quota, 0, 1'000'000,
             "Requests a minute (DEVKNOWLEDGE_QUOTA, or 100); 0 for no limit");
  app.add_flag("--burst", to.burst, "Spend the quota at once, and keep none for others");
  app.add_flag("-v,--verbose", to.verbose, "Log each request to stderr");
  // The emulator has no use for these, but a wrapper may add them to every command.
  if (app.get_name() == "emulator") app.option_defaults()->group("");
  add_choice(app, "--transport", to.transport,
             {{"rest", Protocol::Rest}, {"mcp", Protocol::Mcp}, {"grpc", Protocol::Grpc}},
             "How to call the service (rest)");
  app.add_option("--store", to.store, "Where runs share cache and quota (DEVKNOWLEDGE_STORE)")
      ->type_name("none|PATH|redis://...");
  app.add_flag("--offline", to.offline, "Serve what is in the store, of any age, and never call");
  app.add_option("--mirror", to.mirror, "Read this folder, not the service (DEVKNOWLEDGE_MIRROR)")
      ->check(not_empty())
      ->type_name("DIR|none");
  app.add_option("--endpoint", to.endpoint, "A server other than Google's")->type_name("URL");
}

std::string without_outer_space(const std::string& word) { return CLI::detail::trim_copy(word); }

// Words need no quotes around them.
void add_query(CLI::App& app, Arguments& to, const std::string& help) {
  const auto join = [&to](const std::vector<std::string>& words) {
    to.query = without_outer_space(CLI::detail::join(words, without_outer_space, " "));
  };
  app.add_option_function<std::vector<std::string>>("QUERY", join, help)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
      ->type_name("")
      ->required();
  add_list(app, "--source", to.sources,
           "Only this site or path, such as web.dev/articles; repeatable")
      ->type_name("HOST[/PATH]");
  app.add_option("--filter", to.filter, "Such as 'content_length_bytes < 20000'")
      ->type_name("EXPR");
  app.add_flag("--refresh", to.refresh, "Ask the service, not the cache");
}

std::array<CLI::Option*, 2> add_page_output(CLI::App& app, Arguments& to) {
  CLI::Option* out_dir =
      app.add_option("--out-dir", to.out_dir, "Save each page as DIR/host/path.md")
          ->check(not_empty())
          ->type_name("DIR");
  app.add_flag("--overwrite", to.overwrite, "Replace even a file that holds more fields")
      ->needs(out_dir);
  app.add_flag("--report", to.report, "Print what was saved, as JSON")->needs(out_dir);
  return {out_dir,
          app.add_flag("--frontmatter", to.frontmatter, "Start each page with its fields as YAML")};
}

void add_search(CLI::App& app, Arguments& to) {
  add_query(app, to, "What to look for");
  add_number(app, "-n,--limit", to.limit, 1, 1'000'000, "How many passages (5)");
  app.add_option("--fields", to.fields, "Only these, such as 'title,uri'")->type_name("MASK");
  CLI::Option* full = app.add_flag("--full", to.full, "Give the whole pages behind the passages");
  for (CLI::Option* option : add_page_output(app, to)) option->needs(full);
}

CLI::Option* add_language(CLI::App& app, Arguments& to) {
  return app.add_option("--language", to.language, "Leave out other languages' tabs of a sample")
      ->type_name("NAME");
}

std::vector<CLI::Option*> add_parts(CLI::App& app, Arguments& to) {
  CLI::Option* outline = app.add_flag("--outline", to.outline, "List the headings");
  CLI::Option* section =
      app.add_option("--section", to.section, "Only this title, 'Parent > Child' or '#fragment'")
          ->type_name("TITLE");
  CLI::Option* query =
      app.add_option("--query", to.query, "The parts that match it best")->type_name("TEXT");
  CLI::Option* offset =
      add_number(app, "--offset", to.offset, 0, most_bytes, "Read on from this byte");
  CLI::Option* max_bytes = add_number(app, "--max-bytes", to.max_bytes, 4, most_bytes,
                                      "The budget for each page, or for each chunk (1500)");
  CLI::Option* chunks =
      app.add_flag("--chunks", to.chunks, "Cut each page into pieces for an index");
  CLI::Option* samples = app.add_flag("--samples", to.samples, "Give only the blocks of code");
  outline->excludes(section, query, offset);
  samples->excludes(chunks, max_bytes);
  for (CLI::Option* records : {chunks, samples}) {
    records->excludes(outline, section, query, offset, "--view", "--fields", "--frontmatter");
  }
  return {outline, section, query, offset, max_bytes, add_language(app, to), chunks, samples};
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
  CLI::Option* out_dir = add_page_output(app, to).front();
  add_list(app, "--follow", to.follow, "Also save the pages below it that links reach; repeatable")
      ->type_name("PREFIX")
      ->needs(out_dir);
  app.add_flag("--prune", to.prune, "Remove the files of pages that are gone")->needs(out_dir);
  app.add_flag("--refresh", to.refresh, "Ask the service, not the cache or the list of dead links");
  for (CLI::Option* option : add_parts(app, to)) {
    option->group("Parts of a page")->excludes(out_dir);
  }
}

void add_context(CLI::App& app, Arguments& to) {
  add_query(app, to, "The question");
  add_number(app, "-n,--limit", to.limit, 1, 100, "How many search hits (8)");
  add_number(app, "--max-bytes", to.max_bytes, 4, most_bytes, "The budget for all the text (8000)");
  add_language(app, to);
}

void add_mcp(CLI::App& app, Arguments& to) {
  add_number(app, "--max-bytes", to.max_bytes, static_cast<int>(mcp_server::least_reply_bytes),
             most_bytes, "The budget for each reply (24000)");
  app.footer("With --format json, replies have Google's own shapes and whole pages.");
}

void add_emulator(CLI::App& app, Arguments& to) {
  app.add_option("PAGES", to.corpus, "A folder of host/path.md files, or a JSONL file")
      ->transform(without_outer_space)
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
  add_get(add(Command::Get, "get", "Print or save pages, or parts of them"), to);
  add_query(add(Command::Answer, "answer", "Answer a question, with sources"), to, "The question");
  add_context(add(Command::Context, "context", "Gather the text for a prompt"), to);
  add_mcp(add(Command::Mcp, "mcp", "Serve an AI agent over stdio"), to);
  add(Command::Quota, "quota", "Show the quota used by all runs on the store");
  add_choice(add(Command::Cache, "cache", "Show the cache's size, or clear it"), "ACTION",
             to.clear_cache, {{"size", false}, {"clear", true}}, "Without one, size");
  add_emulator(add(Command::Emulator, "emulator", "Serve pages locally, as the service does"), to);
  for (CLI::App* command : app.get_subcommands({})) add_common(*command, to);
}

void add_manual(CLI::App& app, std::optional<Manual>& wanted) {
  CLI::App& command =
      *app.add_subcommand("manual", "Print the man page, or completion for a shell");
  add_choice<std::optional<Manual>>(
      *command.group("Commands"), "KIND", wanted,
      {{"man", Manual::ManPage}, {"bash", Manual::Bash}, {"zsh", Manual::Zsh}}, "What to print")
      ->required();
}

}  // namespace

void define_options(CLI::App& app, Arguments& arguments, std::optional<Manual>& manual) {
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", "devknowledge " + std::string(version), "Show the version");
  app.allow_windows_style_options(false);
  app.option_defaults()->take_last();
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.require_subcommand(1);
  add_commands(app, arguments);
  add_manual(app, manual);
  app.footer(overview);
}

}  // namespace devknowledge::tool
