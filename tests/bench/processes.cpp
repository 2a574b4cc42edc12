// Whole programs: fetching a list, a first call, the tool, and the compiler.
#include <sys/resource.h>

#include "bench.hpp"

namespace devknowledge::bench {
namespace {

double children_cpu_ms() {
  rusage usage{};
  ::getrusage(RUSAGE_CHILDREN, &usage);
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
         static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

// Runs a shell command once to warm up, and then for the record. It must print `expected` first.
void add_command(const std::string& name, const std::string& command, const std::string& expected) {
  add(name,
      [=](benchmark::State& state) {
        const auto run = [&] {
          test::ChildProcess child({"sh", "-c", "exec " + command});
          if (child.read_line() != expected || child.finish() != 0)
            state.SkipWithError("It failed.");
        };
        run();
        const double before = children_cpu_ms();
        for ([[maybe_unused]] auto iteration : state) run();
        state.counters["cpu_ms"] = {children_cpu_ms() - before, benchmark::Counter::kAvgIterations};
      })
      ->Unit(benchmark::kMillisecond)
      ->UseRealTime();
}

}  // namespace

void add_process_benchmarks(const Setting& setting) {
  for (const std::size_t count : {std::size_t{1}, served_pages}) {
    std::string list;
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < count; ++i) {
      list += numbered_name(setting.corpus, i) + '\n';
      bytes += setting.corpus[i % setting.corpus.size()].content.size();
    }
    const std::string name = "process/" + std::to_string(count) + "_pages";
    const std::string file = ' ' + setting.folder.write(name, list);
    add_command(name + "/hand_written", BENCH_MIRROR_HAND_WRITTEN + file, std::to_string(bytes));
    add_command(name + "/rest", BENCH_MIRROR + file, std::to_string(bytes));
    add_command(
        name + "/tool_cached",
        BENCH_TOOL " get --store " + setting.folder.file("tool.db") + " >/dev/null --from" + file,
        "");
  }
  const std::string compile = BENCH_COMPILER " -std=c++20 -O2 -o /dev/null -I" BENCH_SOURCE
                                             "/include -c " BENCH_SOURCE "/tests/bench/";
  add_command("compile/hand_written", compile + "mirror_hand_written.cpp", "");
  add_command("compile/rest", compile + "mirror.cpp", "");
}

}  // namespace devknowledge::bench
