// Many clients that fail in the same instant, on the emulator and a fake clock, with each Jitter.
#include <algorithm>
#include <map>
#include <random>

#include "bench.hpp"
#include "devknowledge/testing/fake_service.hpp"

namespace devknowledge::bench {
namespace {

using namespace std::chrono_literals;

struct Crowd {
  static constexpr unsigned clients = 200;
  static constexpr int served_a_second = 20;

  Duration outage;
  int max_attempts;
};

// Each client makes one search as the outage begins. Afterwards the service serves only so many in
// each second, and turns the rest away.
void run_crowd(const Crowd& crowd, Jitter jitter, unsigned seed, benchmark::UserCounters& sums) {
  const auto clock = std::make_shared<testing::FakeClock>();
  clock->pause();
  const testing::FakeService service(
      {.clock = clock, .quota = std::nullopt, .built_in_corpus = false});
  std::map<std::int64_t, int> arrivals;  // By the second, once the outage is over.
  service.on_request([&](const Query& /*query*/) {
    const Duration now = clock->elapsed();
    const bool served = now >= crowd.outage && ++arrivals[now / 1s] <= Crowd::served_a_second;
    return served ? testing::Fault() : testing::Fault::error(StatusCode::Unavailable);
  });

  std::vector<Client> clients;
  std::vector<Future<SearchPage>> calls;
  for (unsigned i = 0; i < Crowd::clients; ++i) {
    ClientOptions options = service.client_options();
    options.retry = ExponentialBackoff{.max_attempts = crowd.max_attempts, .jitter = jitter};
    options.random = [random = std::mt19937(seed * Crowd::clients + i)]() mutable {
      return std::uniform_real_distribution<>()(random);
    };
    calls.push_back(clients.emplace_back(options).search_page_async("bucket"));
  }
  clock->resume();
  for (Future<SearchPage>& call : calls) sums["failed"].value += call.get().ok() ? 0 : 1;

  int busiest = 0;
  for (const auto& [second, count] : arrivals) busiest = std::max(busiest, count);
  const std::vector<testing::LoggedRequest> log = service.requests();
  const std::chrono::duration<double> last = log.back().time - Instant(crowd.outage);
  sums["busiest_second"].value += busiest;
  sums["requests"].value += static_cast<double>(log.size());
  sums["last_after_s"].value += last.count();
}

}  // namespace

void add_jitter_benchmarks() {
  for (const Crowd& crowd : {Crowd{10s, ExponentialBackoff().max_attempts}, Crowd{120s, 100}}) {
    for (const Jitter jitter : {Jitter::Added, Jitter::Full, Jitter::Equal, Jitter::Decorrelated}) {
      const std::string name = "jitter/" + std::to_string(crowd.outage / 1s) + "s_outage/";
      add(name + std::string(to_string(jitter)), [crowd, jitter](benchmark::State& state) {
        unsigned seed = 0;
        for ([[maybe_unused]] auto iteration : state)
          run_crowd(crowd, jitter, ++seed, state.counters);
        for (auto& [label, sum] : state.counters) sum.flags = benchmark::Counter::kAvgIterations;
      })->Iterations(5);
    }
  }
}

}  // namespace devknowledge::bench
