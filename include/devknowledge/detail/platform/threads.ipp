#pragma once

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>

#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/future.hpp"

// The part of process.hpp that is the same on every system.
namespace devknowledge::detail {

bool& on_event_loop() {
  thread_local bool flag = false;
  return flag;
}

bool& on_worker_thread() {
  thread_local bool flag = false;
  return flag;
}

// What exit() must see to. It has no destructor, because a client may end while statics do.
class ExitDuties {
 public:
  static void delay() {
    [[maybe_unused]] static const int registered = std::atexit(perform);
    ++delays_;
  }

  static void end_delay() { --delays_; }

  static void join_later(std::thread thread) {
    replace_ending(std::make_unique<Ending>(Ending{std::move(thread), fork_count()}));
    // A handler that is registered while the process exits still runs.
    if (!join_is_due_.exchange(true)) static_cast<void>(std::atexit(perform));
  }

 private:
  struct Ending {
    std::thread thread;
    unsigned forks;
  };

  static void perform() {
    // A callback that has called exit() never returns.
    const int own_delays = on_event_loop() ? 1 : 0;
    const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(1);
    while (delays_ > own_delays && std::chrono::steady_clock::now() < limit)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    join_is_due_ = false;
    replace_ending(nullptr);
  }

  static void replace_ending(std::unique_ptr<Ending> next) {
    std::unique_ptr<Ending> previous(ending_.exchange(next.release()));
    if (!previous) return;
    const bool is_parents = previous->forks != fork_count();
    const bool is_this_thread = previous->thread.get_id() == std::this_thread::get_id();
    if (is_parents || is_this_thread) return abandon(std::move(previous));
    previous->thread.join();
  }

  static inline std::atomic<int> delays_ = 0;
  static inline std::atomic<Ending*> ending_ = nullptr;
  static inline std::atomic<bool> join_is_due_ = false;
};

void join_later(std::thread thread) { ExitDuties::join_later(std::move(thread)); }

DelayExit::DelayExit() { ExitDuties::delay(); }
DelayExit::~DelayExit() { ExitDuties::end_delay(); }

}  // namespace devknowledge::detail
