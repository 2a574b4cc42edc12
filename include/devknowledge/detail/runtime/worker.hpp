#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

/// A thread for blocking work, started on first use. Its destructor finishes what is queued.
class Worker {
 public:
  ~Worker() {
    if (!thread_.joinable()) return;
    post(nullptr);
    thread_.join();
  }

  /// Runs `task` after those posted before it.
  void post(std::function<void()> task) {
    {
      const std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
      if (!thread_.joinable()) thread_ = start_thread([this] { serve(); });
    }
    changed_.notify_one();
  }

  /// Runs `work` here, and then `done` on the loop, unless the result has been destroyed by then.
  /// T is a Status or a Result, which is an error if `work` throws.
  template <class T>
  [[nodiscard]] Pending run(Runtime& runtime, std::function<T()> work,
                            std::function<void(T)> done) {
    struct Waiter final : Operation {
      Pending hold;
      std::shared_ptr<std::function<void(T)>> done;
    };
    auto waiter = std::make_unique<Waiter>();
    waiter->hold = runtime.hold();
    waiter->done = std::make_shared<std::function<void(T)>>(std::move(done));
    const auto finish = [&hold = waiter->hold, wanted = std::weak_ptr(waiter->done)](T value) {
      const auto callback = wanted.lock();
      if (!callback) return;
      hold.reset();
      (*callback)(std::move(value));
    };
    post([&runtime, work = std::move(work), finish] {
      runtime.post([finish, value = outcome_of(work)]() mutable { finish(std::move(value)); });
    });
    return waiter;
  }

 private:
  template <class T>
  static T outcome_of(const std::function<T()>& work) {
    std::optional<T> value;
    const Status thrown = thrown_by("The program's own code", [&] { value.emplace(work()); });
    return value ? std::move(*value) : T(thrown);
  }

  void serve() {
    on_worker_thread() = true;
    while (const std::function<void()> task = next()) task();
  }

  std::function<void()> next() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !tasks_.empty(); });
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::thread thread_;
};

}  // namespace devknowledge::detail
