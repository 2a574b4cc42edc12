#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <utility>

#include "devknowledge/time.hpp"

namespace devknowledge::mcp_server {

/// Tasks that any thread may post, and that one thread takes in order.
class TaskQueue {
 public:
  using Task = std::function<void()>;

  void post(Task task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    posted_.notify_one();
  }

  /// Waits for the next task. With a limit, the task is empty if none came in that time.
  Task take(std::optional<Duration> limit = std::nullopt) {
    std::unique_lock lock(mutex_);
    const auto has_task = [this] { return !tasks_.empty(); };
    if (limit && !posted_.wait_for(lock, *limit, has_task)) return {};
    posted_.wait(lock, has_task);
    Task task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Task> tasks_;
};

}  // namespace devknowledge::mcp_server
