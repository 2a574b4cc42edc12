#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "devknowledge/detail/http.hpp"
#include "devknowledge/detail/process.hpp"
#include "devknowledge/future.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

/// A client's event loop. Its thread starts with the first task. Make it with std::make_shared, and
/// call stop() before dropping it.
class Loop final : public Runtime, public std::enable_shared_from_this<Loop> {
 public:
  Loop(std::shared_ptr<Clock> clock, std::unique_ptr<Network> network)
      : clock_(std::move(clock)), network_(std::move(network)) {}

  Clock& clock() override { return *clock_; }

  void post(std::function<void()> task) override {
    std::unique_lock lock(mutex_);
    const bool asleep = enqueue(std::move(task));
    lock.unlock();
    if (asleep) network_->wake();
  }

  Pending at(Instant when, std::function<void()> task) override {
    return std::make_unique<Timer>(*this, when, std::move(task));
  }

  Pending fetch(HttpRequest request, Done<HttpResponse> done) override {
    return network_->fetch(std::move(request), std::move(done));
  }

  Pending hold() override { return std::make_unique<Hold>(holds_); }

  /// Runs `last` and whatever is posted meanwhile, then ends the thread. From another thread it
  /// waits for that.
  void stop(std::function<void()> last) {
    std::unique_lock lock(mutex_);
    const bool asleep = enqueue([this, last = std::move(last)] {
      last();
      stopping_ = true;
    });
    // Under the lock, or the loop could close the network first.
    if (asleep) network_->wake();
    std::thread thread = std::move(thread_);
    lock.unlock();
    if (thread.get_id() == std::this_thread::get_id()) return join_later(std::move(thread));
    thread.join();
  }

 private:
  // Timers for one instant fire in the order in which they were set.
  using TimerKey = std::pair<Instant, std::uint64_t>;

  struct Timer final : Operation {
    Timer(Loop& owner, Instant when, std::function<void()> task)
        : loop(owner), key(when, owner.timers_set_++) {
      loop.timers_.emplace(key, std::move(task));
    }
    ~Timer() override { loop.timers_.erase(key); }
    Loop& loop;
    TimerKey key;
  };

  struct Hold final : Operation {
    explicit Hold(int& counter) : count(++counter) {}
    ~Hold() override { --count; }
    int& count;
  };

  // Returns whether the loop must be woken.
  bool enqueue(std::function<void()> task) {
    if (finished_) return false;
    tasks_.push_back(std::move(task));
    if (tasks_.size() > 1) return false;
    clock_->busy(*network_);
    if (!std::exchange(started_, true)) {
      thread_ = start_thread([self = shared_from_this()] { self->run(); });
    }
    return std::exchange(sleeping_, false);
  }

  void run() {
    on_event_loop() = true;
    while (run_tasks()) {
      run_timers();
      network_->poll(time_to_wait());
    }
    network_->close();
    clock_->forget(*network_);
  }

  bool run_tasks() {
    {
      const std::lock_guard lock(mutex_);
      sleeping_ = false;
      running_.swap(tasks_);
      finished_ = stopping_ && running_.empty();
      if (finished_) return false;
    }
    for (std::function<void()>& task : running_) std::exchange(task, nullptr)();
    running_.clear();
    return true;
  }

  void run_timers() {
    const Instant now = clock_->now();
    while (!timers_.empty() && timers_.begin()->first.first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
  }

  Duration time_to_wait() {
    const Instant next = timers_.empty() ? never : timers_.begin()->first.first;
    // Under the lock, so that the clock cannot hear "idle" after a post has told it "busy".
    const std::lock_guard lock(mutex_);
    if (!tasks_.empty() || stopping_) return {};
    sleeping_ = true;
    if (holds_ > 0 || network_->busy()) return next - clock_->now();
    return clock_->idle(*network_, next);
  }

  const std::shared_ptr<Clock> clock_;
  const std::unique_ptr<Network> network_;

  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  std::thread thread_;
  bool started_ = false;
  bool sleeping_ = false;
  bool finished_ = false;

  // The loop's thread alone uses these.
  std::vector<std::function<void()>> running_;
  std::map<TimerKey, std::function<void()>> timers_;
  std::uint64_t timers_set_ = 0;
  int holds_ = 0;
  bool stopping_ = false;
};

}  // namespace devknowledge::detail
