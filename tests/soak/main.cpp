// soak [SECONDS]
// 64 threads call through every transport while a fifth of the requests fail and clients come and
// go. It aborts at a wrong result, a call that completes twice or never, or growth.

#include <malloc.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <iostream>

#include "soak/user.hpp"

namespace devknowledge::test {
namespace {

constexpr unsigned thread_count = 64;

struct Usage {
  long descriptors;
  long threads;
  long heap_kib;  // 0 under a sanitizer.
};

Usage measure() {
  const auto entries = [](const char* folder) {
    return std::distance(std::filesystem::directory_iterator(folder), {});
  };
  const struct mallinfo2 heap = mallinfo2();
  return {entries("/proc/self/fd"), entries("/proc/self/task"),
          static_cast<long>((heap.uordblks + heap.hblkhd) / 1024)};
}

// Pools and caches swing, so the least of the late rounds is held against the most of the early.
void check_growth(const std::vector<Usage>& rounds, long Usage::*field, long slack,
                  const char* what) {
  long early = 0;
  long late = rounds.back().*field;
  for (std::size_t i = 0; i < std::max<std::size_t>(rounds.size() / 3, 1); ++i) {
    early = std::max(early, rounds[i].*field);
    late = std::min(late, rounds[rounds.size() - 1 - i].*field);
  }
  if (late > early + slack) fail(std::string("growth in ") + what);
}

void run_round(std::deque<User>& users, Duration length) {
  const Instant end = std::chrono::steady_clock::now() + length;
  std::vector<std::future<void>> threads;
  threads.reserve(users.size());
  for (User& user : users)
    threads.push_back(std::async(std::launch::async, &User::run_until, &user, end));
  for (const std::future<void>& thread : threads) {
    if (thread.wait_until(end + 120s) != std::future_status::ready) fail("a call never completed");
  }
}

void soak(std::chrono::seconds length) {
  World world;
  std::deque<Lane> lanes;
  for (World::Route& route : world.routes()) lanes.emplace_back(std::move(route));
  std::deque<User> users;
  for (unsigned seed = 0; seed < thread_count; ++seed) users.emplace_back(world, lanes, seed);

  std::vector<Usage> rounds;
  long calls = 0;
  for (Duration left = length; left > 0s; left -= 30s) {
    run_round(users, std::min<Duration>(left, 30s));
    for (Lane& lane : lanes) lane.rest();
    calls = 0;
    for (const User& user : users) calls += user.calls();
    const Usage& usage = rounds.emplace_back(measure());
    std::cout << calls << " calls; " << usage.descriptors << " descriptors, " << usage.threads
              << " threads, " << usage.heap_kib << " KiB of heap\n"
              << std::flush;
  }

  for (const Lane& lane : lanes) std::cout << lane.report() << '\n';
  std::cout << world.finish() << '\n' << std::flush;
  for (const Lane& lane : lanes) {
    if (lane.total(StatusCode::Ok) <= lane.total(StatusCode::Unavailable)) {
      fail(lane.name() + " hardly worked");
    }
  }
  check_growth(rounds, &Usage::descriptors, 32, "descriptors");
  check_growth(rounds, &Usage::threads, 32, "threads");
  check_growth(rounds, &Usage::heap_kib, 4096, "memory");
}

}  // namespace
}  // namespace devknowledge::test

int main(int argc, char** argv) {
  const auto seconds = devknowledge::detail::parse_integer(argc > 1 ? argv[1] : "600");
  if (argc > 2 || seconds.value_or(0) < 1 || seconds > 1'000'000) {
    std::cerr << "Usage: soak [SECONDS]\n";
    return 2;
  }
  devknowledge::test::soak(std::chrono::seconds(*seconds));
}
