// The cost of a hit in each cache, and of a call that is pending.
#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <thread>

#include "bench.hpp"
#include "devknowledge/redis.hpp"
#include "devknowledge/sqlite.hpp"

namespace devknowledge::bench {
namespace {

std::string median_page(std::vector<Document> corpus) {
  std::sort(corpus.begin(), corpus.end(), [](const Document& a, const Document& b) {
    return a.content.size() < b.content.size();
  });
  return corpus[corpus.size() / 2].name;
}

auto memory_hits(const Setting& setting, std::shared_ptr<Observer> observer) {
  ClientOptions options = setting.extended.uncached();
  options.cache = {};
  options.observer = std::move(observer);
  return [client = Client(options), name = median_page(setting.corpus)](benchmark::State& state) {
    client.get(name).value();
    for ([[maybe_unused]] auto iteration : state)
      benchmark::DoNotOptimize(client.get(name).value());
    state.SetItemsProcessed(state.iterations());
  };
}

// Goes round the corpus, `batch` names a call. The time is for one page.
void store_hits(benchmark::State& state, const Setting& setting,
                const std::shared_ptr<Store>& store, std::size_t batch) {
  ClientOptions options = setting.extended.uncached();
  options.store = store;
  const std::size_t pages = 900;
  Client(options).batch_get(setting.names(pages));
  std::vector<std::vector<std::string>> round;
  for (std::size_t first = 0; first < pages; first += batch)
    round.push_back(setting.names(batch, first));
  const Client client(options);
  while (state.KeepRunningBatch(pages)) {
    for (const auto& names : round) client.batch_get(names).back().value();
  }
  if (client.stats().requests > 0) state.SkipWithError("Some calls missed the store.");
}

double entries_in(const char* folder, const std::string& link_prefix = "") {
  std::error_code ignored;
  return static_cast<double>(std::count_if(
      std::filesystem::directory_iterator(folder), {}, [&](const std::filesystem::path& entry) {
        return std::filesystem::read_symlink(entry, ignored).string().starts_with(link_prefix);
      }));
}

// With a small quota, a few hundred names are fetched and the rest stay pending.
void pending_calls(benchmark::State& state, const Setting& setting) {
  const auto count = static_cast<std::size_t>(state.range(0));
  const std::vector<std::string> names = setting.names(count);
  ClientOptions options = setting.extended.uncached();
  options.quota->documents = 40;
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    const double threads = entries_in("/proc/self/task");
    const Client client(options);
    // libcurl's own pair of sockets, for waking, is open by now.
    const double sockets = entries_in("/proc/self/fd", "socket:");
    // The buffers for replies reach their full size here.
    client.batch_get(setting.names(400)).back().value();
    const std::size_t heap = mallinfo2().uordblks + mallinfo2().hblkhd;
    state.ResumeTiming();
    std::vector<Future<Document>> futures;
    futures.reserve(count);
    for (const std::string& name : names) futures.push_back(client.get_async(name));
    // This call fails when the loop reaches it, behind all the others.
    static_cast<void>(client.get("last.example.test/page", CallOptions().timeout(Duration(1))));
    state.PauseTiming();
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
    std::erase_if(futures, [](const Future<Document>& future) { return future.ready(); });
    state.counters["bytes_each"] =
        static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd - heap) /
        static_cast<double>(futures.size());
    state.counters["threads"] = entries_in("/proc/self/task") - threads;
    state.counters["connections"] = entries_in("/proc/self/fd", "socket:") - sockets;
    state.ResumeTiming();
  }
}

}  // namespace

void add_cache_benchmarks(const Setting& setting) {
  add("hit/memory", memory_hits(setting, nullptr))->Threads(1)->Threads(2)->UseRealTime();
  add("hit/memory_observed", memory_hits(setting, std::make_shared<Observer>()))->UseRealTime();
  for (const std::size_t batch : {1U, 20U}) {
    add("hit/sqlite/" + std::to_string(batch),
        [&setting, batch](benchmark::State& state) {
          store_hits(state, setting, open_sqlite_store(setting.folder.file("hits.db")).value(),
                     batch);
        })
        ->MeasureProcessCPUTime()
        ->UseRealTime();
    add("hit/redis/" + std::to_string(batch),
        [&setting, batch](benchmark::State& state) {
          store_hits(state, setting, open_redis_store(setting.extended.redis).value(), batch);
        })
        ->MeasureProcessCPUTime()
        ->UseRealTime();
  }
  add("pending", [&setting](benchmark::State& state) { pending_calls(state, setting); })
      ->Arg(10'000)
      ->Arg(100'000)
      ->Iterations(1)
      ->MeasureProcessCPUTime();
}

}  // namespace devknowledge::bench
