#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/detail/runtime/network.hpp"
#include "devknowledge/future.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

/// A client's event loop. It runs on its own thread, started when first needed, or on that of a
/// lone blocking caller. Make it with std::make_shared, and call stop() before dropping it.
class Loop final : public Runtime, public std::enable_shared_from_this<Loop> {
 public:
  Loop(std::shared_ptr<Clock> clock, std::shared_ptr<Network> network)
      : clock_(std::move(clock)), network_(std::move(network)), sources_{network_} {}

  Clock& clock() override { return *clock_; }

  void post(std::function<void()> task) override {
    enqueue(std::unique_lock(mutex_), std::move(task));
  }

  /// Posts the first task of a call. A caller that is about to block passes `done`. If the loop is
  /// idle, it then runs on that caller's thread until `done()` holds, because two changes of thread
  /// cost about as much as a small request. When another call arrives, the loop's own thread takes
  /// over, so nobody else's callback runs on the caller's.
  void start(std::function<void()> task, const std::function<bool()>& done) noexcept {
    std::unique_lock lock(mutex_);
    crowded_ = !done || driver_ != Driver::None;
    if (crowded_) return enqueue(std::move(lock), std::move(task));
    driver_ = Driver::Caller;
    enqueue(std::move(lock), std::move(task));
    {
      const NoSigpipe guard;
      on_event_loop() = true;
      while (take_turn() && !done()) wait_for_events();
      on_event_loop() = false;
    }
    lock = std::unique_lock(mutex_);
    if (!rest()) rouse(std::move(lock));
  }

  Pending at(Instant when, std::function<void()> task) override {
    return std::make_unique<Timer>(*this, when, std::move(task));
  }

  Pending fetch(HttpRequest request, Done<HttpResponse> done) override {
    return network_->fetch(std::move(request), std::move(done));
  }

  Pending hold() override { return std::make_unique<Hold>(holds_); }

  void add_source(std::shared_ptr<EventSource> source) override {
    sources_.push_back(std::move(source));
  }

  /// Runs `last` and whatever is posted meanwhile, then ends the thread. From another thread it
  /// waits for that.
  void stop(std::function<void()> last) {
    post([this, last = std::move(last)] {
      last();
      stopping_ = true;
    });
    std::unique_lock lock(mutex_);
    std::thread thread = std::move(thread_);
    lock.unlock();
    // The loop waits for its workers as it ends, so none of them can wait for it.
    if (thread.get_id() == std::this_thread::get_id() || on_worker_thread())
      return join_later(std::move(thread));
    thread.join();
  }

 private:
  enum class Driver { None, Thread, Caller };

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
    explicit Hold(int& counter) : count(counter) { ++count; }
    ~Hold() override { --count; }
    int& count;
  };

  void enqueue(std::unique_lock<std::mutex> lock, std::function<void()> task) {
    // A task that is dropped may hold a Promise, whose callback may post another.
    if (finished_) return lock.unlock();
    tasks_.push_back(std::move(task));
    clock_->busy(*network_);
    if (driver_ == Driver::None) return rouse(std::move(lock));
    EventSource* sleeper = std::exchange(sleeping_in_, nullptr);
    lock.unlock();
    if (sleeper != nullptr) sleeper->wake();
  }

  void rouse(std::unique_lock<std::mutex> lock) {
    driver_ = Driver::Thread;
    if (!thread_.joinable()) thread_ = start_thread([self = shared_from_this()] { self->run(); });
    lock.unlock();
    roused_.notify_one();
  }

  static bool is_busy(const std::shared_ptr<EventSource>& source) { return source->busy(); }
  bool busy() const { return holds_ > 0 || std::any_of(sources_.begin(), sources_.end(), is_busy); }

  // Leaves the loop without a driver if it has nothing to do. The lock is held.
  bool rest() {
    if (!tasks_.empty() || !timers_.empty() || busy()) return false;
    driver_ = Driver::None;
    clock_->idle(*network_, never);
    return true;
  }

  void run() {
    on_event_loop() = true;
    while (take_turn()) {
      std::unique_lock lock(mutex_);
      if (!stopping_ && rest()) {
        roused_.wait(lock, [this] { return driver_ == Driver::Thread; });
      } else {
        lock.unlock();
        wait_for_events();
      }
    }
    network_->close();
    clock_->forget(*network_);
  }

  // Runs the tasks and the timers that are due. False if the driver must leave instead.
  bool take_turn() {
    {
      const std::lock_guard lock(mutex_);
      sleeping_in_ = nullptr;
      finished_ = stopping_ && tasks_.empty();
      if (finished_ || (driver_ == Driver::Caller && crowded_)) return false;
      running_.swap(tasks_);
    }
    for (std::function<void()>& task : running_) std::exchange(task, nullptr)();
    running_.clear();
    const Instant now = clock_->now();
    while (!timers_.empty() && timers_.begin()->first.first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    return true;
  }

  void wait_for_events() {
    if (std::count_if(sources_.begin(), sources_.end(), is_busy) > 1) return poll_in_turn();
    const auto found = std::find_if(sources_.begin(), sources_.end(), is_busy);
    EventSource& source = found != sources_.end() ? **found : *network_;
    source.poll(time_to_wait(source));
  }

  // No one wait covers two sources. They are seldom both busy, as when a token is renewed beside
  // gRPC calls. A callback may add a source, so the list is copied.
  void poll_in_turn() {
    constexpr Duration longest_wait = std::chrono::milliseconds(1);
    network_->poll((std::min)(time_to_wait(*network_), longest_wait));
    for (const std::shared_ptr<EventSource>& source : std::vector(sources_)) {
      if (source != network_) source->poll({});
    }
  }

  Duration time_to_wait(EventSource& source) {
    const Instant next = timers_.empty() ? never : timers_.begin()->first.first;
    // Under the lock, so that the clock cannot hear "idle" after a post has told it "busy".
    const std::lock_guard lock(mutex_);
    if (!tasks_.empty() || stopping_) return {};
    sleeping_in_ = &source;
    if (busy()) return next - clock_->now();
    return clock_->idle(*network_, next);
  }

  const std::shared_ptr<Clock> clock_;
  const std::shared_ptr<Network> network_;

  std::mutex mutex_;
  std::vector<std::function<void()>> tasks_;
  std::thread thread_;
  std::condition_variable roused_;
  Driver driver_ = Driver::None;
  bool crowded_ = false;
  EventSource* sleeping_in_ = nullptr;
  bool finished_ = false;

  // The driver alone uses these.
  std::vector<std::shared_ptr<EventSource>> sources_;
  std::vector<std::function<void()>> running_;
  std::map<TimerKey, std::function<void()>> timers_;
  std::uint64_t timers_set_ = 0;
  int holds_ = 0;
  bool stopping_ = false;
};

}  // namespace devknowledge::detail
