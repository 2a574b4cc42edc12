// What callers wait under steady load, on the emulator with the default quota and a fake clock.
#include "support/traffic.hpp"

#include <deque>

#include "bench.hpp"
#include "support/plain_loads.hpp"

namespace devknowledge::bench {
namespace {

using namespace std::chrono_literals;

struct Load {
  double per_second;
  std::size_t burst;
  Duration latency;
  bool dead_names;

  std::string label() const {
    return std::to_string(static_cast<int>(per_second * 60)) + "_a_minute/" +
           (burst > 1 ? "bursty/" : "random/") + std::to_string(latency / 1ms) + "ms/" +
           (dead_names ? "2%_dead" : "all_live");
  }
};

// Five minutes of one load.
struct LoadTrial {
  LoadTrial(const Load& load, unsigned seed)
      : times(test::random_arrivals(load.per_second, 5min, seed, load.burst)),
        service({.clock = clock, .latency = load.latency}) {
    clock->pause();
    std::mt19937 random(seed + 100);
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (!load.dead_names || random() % 50 != 0) service.add(name(i), "A page.");
    }
  }

  static std::string name(std::size_t number) {
    return "documents/h.test/" + std::to_string(number);
  }

  std::shared_ptr<testing::FakeClock> clock = std::make_shared<testing::FakeClock>();
  std::vector<Duration> times;
  testing::FakeService service;
};

void by_library(const LoadTrial& trial, test::Latencies& latencies) {
  const Client client(trial.service.client_options());
  test::play(*trial.clock, trial.times, [&](std::size_t i) {
    latencies.time(client.get_async(LoadTrial::name(i)), *trial.clock);
  });
}

// One request every 0.6 s, which is just the quota. The halves of a failed batch go first.
void by_hand(const LoadTrial& trial, test::Latencies& latencies) {
  using Numbers = std::vector<std::size_t>;
  std::deque<Numbers> halves;
  for (std::size_t next = 0; next < trial.times.size() || !halves.empty();
       trial.clock->advance(600ms)) {
    Numbers batch;
    if (halves.empty()) {
      while (batch.size() < 20 && next < trial.times.size() &&
             trial.times[next] <= trial.clock->elapsed())
        batch.push_back(next++);
    } else {
      batch = halves.front();
      halves.pop_front();
    }
    if (batch.empty()) continue;
    DocumentsQuery query;
    for (const std::size_t number : batch) query.names.push_back(LoadTrial::name(number));
    const testing::Served served = trial.service.serve(query, {{"x-goog-api-key", "test-key"}});
    if (served.reply || batch.size() == 1) {
      for (const std::size_t number : batch)
        latencies.add(trial.clock->elapsed() + served.delay - trial.times[number],
                      served.reply.status());
    } else {
      const auto middle = batch.begin() + std::ssize(batch) / 2;
      halves.insert(halves.begin(), {Numbers(batch.begin(), middle), Numbers(middle, batch.end())});
    }
  }
}

void measure(benchmark::State& state, const Load& load,
             void (*caller)(const LoadTrial&, test::Latencies&)) {
  test::Latencies latencies;
  double requests = 0;
  unsigned seed = 0;
  for ([[maybe_unused]] auto iteration : state) {
    const LoadTrial trial(load, ++seed);
    caller(trial, latencies);
    for (const auto& request : trial.service.requests()) {
      ++requests;
      if (request.status.code() == StatusCode::ResourceExhausted)
        state.SkipWithError("A request was refused.");
    }
  }
  if (latencies.failed() > 0) state.SkipWithError("A call failed.");
  state.counters["median_s"] = latencies.seconds_at(50);
  state.counters["p99_s"] = latencies.seconds_at(99);
  state.counters["per_request"] = static_cast<double>(latencies.count()) / requests;
}

void beside_a_plain_client(benchmark::State& state, const test::Load& load) {
  const auto report = [&state](const std::string& client, const test::LoadOutcome& outcome) {
    state.counters[client + "_s"] = std::chrono::duration<double>(outcome.took).count();
    state.counters[client + "_requests"] = static_cast<double>(outcome.request_times.size());
    if (outcome.failed() > 0) state.SkipWithError("A call failed.");
  };
  for ([[maybe_unused]] auto iteration : state) {
    report("library", test::through_library(load));
    report("plain", test::through_plain_client(load));
  }
}

void queued_searches(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const testing::FakeService service({.built_in_corpus = false, .keep_log = false});
    const Client client(service.client_options());
    std::vector<Future<SearchPage>> pages;
    for (std::int64_t i = 0; i < state.range(); ++i)
      pages.push_back(client.search_page_async(std::to_string(i)));
    for (Future<SearchPage>& page : pages) {
      if (!page.get()) state.SkipWithError("A search failed.");
    }
  }
}

}  // namespace

void add_traffic_benchmarks() {
  for (const double per_second : {0.5, 3.0, 10.0, 25.0}) {
    for (const std::size_t burst : {1U, 8U}) {
      for (const Duration latency : {50ms, 300ms}) {
        for (const bool dead_names : {false, true}) {
          const Load load{per_second, burst, latency, dead_names};
          for (const auto& [name, caller] :
               {std::pair("library", &by_library), {"by_hand", &by_hand}}) {
            add("traffic/" + load.label() + '/' + name,
                [load, run = caller](benchmark::State& state) { measure(state, load, run); })
                ->Iterations(5)
                ->Repetitions(1);
          }
        }
      }
    }
  }
  for (const auto& [name, load] : test::everyday_loads()) {
    add("everyday/" + name,
        [each = load](benchmark::State& state) { beside_a_plain_client(state, each); })
        ->Iterations(1)
        ->Repetitions(1);
  }
  add("queued_searches", queued_searches)
      ->Arg(20'000)
      ->Arg(100'000)
      ->Iterations(1)
      ->Repetitions(1)
      ->MeasureProcessCPUTime()
      ->Unit(benchmark::kMillisecond);
}

}  // namespace devknowledge::bench
