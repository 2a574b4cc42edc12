#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <utility>

namespace devknowledge::detail {

/// As std::stop_callback: runs an action when a stop is requested, and never after its own end.
///
/// To destroy a std::stop_callback while another thread runs it waits on a semaphore, and MinGW's
/// can miss its signal. So once a stop is requested, that thread destroys the callback itself.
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

}  // namespace devknowledge::detail
