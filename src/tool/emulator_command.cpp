#include <condition_variable>
#include <mutex>

#include "commands.hpp"
#include "devknowledge/on_stop.hpp"
#include "devknowledge/testing/http_server.hpp"

namespace devknowledge::tool {

#if DEVKNOWLEDGE_TOOL_EMULATOR

namespace {

std::string describe(const Query& query) {
  if (const auto* search = std::get_if<SearchQuery>(&query)) return "search " + quote(search->text);
  if (const auto* answer = std::get_if<AnswerQuery>(&query)) return "answer " + quote(answer->text);
  return "get " + counted(std::get<DocumentsQuery>(query).names.size(), "name");
}

std::string announcement(const testing::HttpServer& server, Format format) {
  const std::string& key = server.service().options().api_key;
  if (format != Format::Text) {
    return "{\"url\":" + quote(server.url()) + ",\"key\":" + quote(key) + "}\n";
  }
  return "export DEVELOPERKNOWLEDGE_ENDPOINT=" + server.url() +
         " DEVELOPERKNOWLEDGE_API_KEY=" + key + '\n';
}

void wait_for_stop(const std::stop_token& stop, std::optional<Duration> limit) {
  std::mutex mutex;
  std::condition_variable changed;
  const OnStop on_stop(stop, [&] {
    const std::lock_guard lock(mutex);
    changed.notify_one();
  });
  const auto is_stopped = [&stop] { return stop.stop_requested(); };
  std::unique_lock lock(mutex);
  if (limit) {
    changed.wait_for(lock, *limit, is_stopped);
  } else {
    changed.wait(lock, is_stopped);
  }
}

}  // namespace

Status run_emulator(const Context& context) {
  const Arguments& arguments = context.arguments;
  const testing::FakeService service({.clock = nullptr,
                                      .quota = context.quota(),
                                      .latency = arguments.latency,
                                      .built_in_corpus = arguments.corpus.empty(),
                                      .keep_log = false});
  if (!arguments.corpus.empty()) {
    const Result<std::size_t> count = service.load(arguments.corpus);
    if (!count) return usage_error(count.status().message());
    if (*count == 0) {
      return usage_error("There are no pages in " + arguments.corpus +
                         ". A folder holds them as host/path.md.");
    }
  }
  if (arguments.verbose) {
    service.on_request([&context](const Query& query) {
      context.console->note(describe(query));
      return testing::Fault();
    });
  }
  const testing::HttpServer server(service, {.port = arguments.port, .sse = arguments.sse});
  if (Status status = server.status(); !status.ok()) return status;
  context.console->print(announcement(server, arguments.format));
  context.console->note("Serving " + counted(service.names().size(), "page") +
                        " over REST and MCP. Ctrl-C stops.");
  wait_for_stop(context.stop.get_token(), arguments.timeout);
  return {};
}

#else

Status run_emulator(const Context& /*context*/) { return not_built("emulator", "cpp-httplib"); }

#endif

}  // namespace devknowledge::tool
