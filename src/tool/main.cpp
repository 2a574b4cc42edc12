#include "commands.hpp"
#include "platform/interrupt.hpp"
#include "platform/process.hpp"
#include "variables.hpp"

namespace devknowledge::tool {
namespace {

Status dispatch(const Context& context, const Result<NameList>& names) {
  switch (context.arguments.command) {
    case Command::Search:
      return run_search(context);
    case Command::Get:
      return names ? run_get(context, *names) : names.status();
    case Command::Answer:
      return run_answer(context);
    case Command::Context:
      return run_context(context);
    case Command::Mcp:
      return run_mcp(context);
    case Command::Quota:
      return run_quota(context);
    case Command::Cache:
      return run_cache(context);
    case Command::Emulator:
      break;
  }
  return run_emulator(context);
}

void say_what_needs_no_network(const Context& context) {
  const Arguments& arguments = context.arguments;
  const Command command = arguments.command;
  const bool searches =
      command == Command::Search || command == Command::Context || command == Command::Answer;
  if (!searches && command != Command::Get) return;
  if (!arguments.mirror.empty() || !arguments.out_dir.empty()) return;
  const Result<StoreChoice> store = StoreChoice::of(arguments.store);
  if (!arguments.offline && store && store->kind != StoreChoice::Kind::None) {
    context.console->note(searches ? "--offline repeats a query from the last 30 days."
                                   : "--offline serves what was fetched in the last 30 days.");
  }
  context.console->note("--mirror DIR reads and searches a folder that get --out-dir has saved.");
}

ExitCode run(const Arguments& arguments) {
  // Read first, so that Ctrl-C still ends a wait for stdin at once.
  const Result<NameList> names =
      arguments.command == Command::Get ? read_names(arguments) : NameList();
  // The MCP server waits for stdin too, and has nothing to save.
  std::optional<Interrupt> interrupt;
  if (arguments.command != Command::Mcp) interrupt.emplace();
  Context context{arguments, std::make_shared<Console>(arguments.verbose),
                  interrupt ? interrupt->source() : std::stop_source()};
  const bool serves = arguments.command == Command::Mcp || arguments.command == Command::Emulator;
  if (!serves) context.console->page_long_output();
  context.console->fail(dispatch(context, names));
  const ExitCode code = context.console->exit_code();
  if (code == ExitCode::Network) say_what_needs_no_network(context);
  context.console.reset();
  if (interrupt && arguments.command != Command::Emulator) interrupt->pass_on();
  return code;
}

}  // namespace
}  // namespace devknowledge::tool

int main(int argc, char** argv) try {
  using namespace devknowledge::tool;
  const std::vector<std::string> words = start_process(argc, argv);
  if (!words.empty() && words.front() == "mcp") unset_unexpanded_variables();
  const std::variant<Arguments, ExitCode> parsed = parse_arguments(words);
  const auto* arguments = std::get_if<Arguments>(&parsed);
  return static_cast<int>(arguments != nullptr ? run(*arguments) : std::get<ExitCode>(parsed));
} catch (const std::exception& error) {
  std::fprintf(stderr, "devknowledge: %s\n", error.what());
  return 1;
}
