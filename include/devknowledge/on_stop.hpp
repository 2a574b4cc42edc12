#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>

namespace devknowledge {

/// Runs an action once when a stop is requested, on the thread that requests it, or in the
/// constructor if the stop came first. The destructor waits for an action that is running, and none
/// runs after it. The action must not throw.
///
/// It stands in for std::stop_callback, whose destructor can hang with MinGW GCC 12 if another
/// thread is running the callback.
class OnStop {
 public:
  OnStop(std::stop_token token, std::function<void()> action) : token_(std::move(token)) {
    const std::lock_guard lock(state_->mutex);
    state_->action = std::move(action);
    // fire() destroys this lambda, so it gets a copy of the pointer.
    auto callback =
        std::make_unique<Callback>(token_, [state = state_] { fire(std::shared_ptr(state)); });
    const bool has_fired = !state_->action;
    if (!has_fired) state_->callback = std::move(callback);
  }
  OnStop(const OnStop&) = delete;
  OnStop& operator=(const OnStop&) = delete;

  // Once a stop is requested, fire() destroys the callback, so that no thread has to wait for it.
  ~OnStop() {
    std::unique_lock lock(state_->mutex);
    state_->action = nullptr;
    if (token_.stop_requested()) return;
    const std::unique_ptr<Callback> unused = std::move(state_->callback);
    lock.unlock();
  }

 private:
  using Callback = std::stop_callback<std::function<void()>>;

  struct State {
    std::recursive_mutex mutex;  // A callback runs inside its constructor if the stop came first.
    std::function<void()> action;
    std::unique_ptr<Callback> callback;
  };

  static void fire(const std::shared_ptr<State>& state) {
    const std::lock_guard lock(state->mutex);
    const std::function<void()> action = std::exchange(state->action, nullptr);
    if (action) action();
    state->callback.reset();
  }

  const std::stop_token token_;
  const std::shared_ptr<State> state_ = std::make_shared<State>();
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
