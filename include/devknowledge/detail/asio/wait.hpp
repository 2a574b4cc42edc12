#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <stop_token>
#include <utility>

#include "devknowledge/detail/asio/operation.hpp"
#include "devknowledge/future.hpp"

namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR {

/// The waits of one execution context. They end with it, as Asio's own operations do.
class Waits final : public net::execution_context::service {
 public:
  struct Wait {
    virtual ~Wait() = default;
    /// Destroys the handler without calling it. The wait then leaves the context alone.
    virtual void abandon() = 0;
  };

  static inline net::execution_context::id id;
  explicit Waits(net::execution_context& owner) : service(owner) {}

  /// False once the context has begun to end.
  bool add(std::shared_ptr<Wait> wait) {
    const std::lock_guard lock(mutex_);
    if (!ended_) waits_.insert(std::move(wait));
    return !ended_;
  }

  void remove(const std::shared_ptr<Wait>& wait) {
    const std::lock_guard lock(mutex_);
    waits_.erase(wait);
  }

 private:
  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_ = true;
    const std::set<std::shared_ptr<Wait>> pending = std::exchange(waits_, {});
    lock.unlock();
    for (const std::shared_ptr<Wait>& wait : pending) wait->abandon();
  }

  std::mutex mutex_;
  std::set<std::shared_ptr<Wait>> waits_;
  bool ended_ = false;
};

/// Ends an Operation once: with the result, on cancellation, or with its context.
template <class T, class Handler>
class AsioWait final : public Waits::Wait,
                       public std::enable_shared_from_this<AsioWait<T, Handler>> {
 public:
  explicit AsioWait(std::stop_source stop) : stop_(std::move(stop)) {}

  /// `io` may be empty.
  void start(Handler handler, const net::any_io_executor& io, Future<T> future) {
    const auto self = this->shared_from_this();
    auto slot = net::get_associated_cancellation_slot(handler);
    operation_ = Operation<Handler>::make(std::move(handler), io);
    if (io) waits_ = &net::use_service<Waits>(net::query(io, net::execution::context));
    if (waits_ != nullptr && !waits_->add(self)) return abandon();
    if (slot.is_connected()) {
      slot.assign([weak = this->weak_from_this()](net::cancellation_type_t type) {
        const auto wait = weak.lock();
        if (wait && type != net::cancellation_type::none) wait->cancel();
      });
    }
    future.then([self](Result<T> result) { self->finish(std::move(result), self->started_); });
    started_ = true;
  }

  void abandon() override {
    std::unique_lock lock(mutex_);
    // Destroyed without the lock, as the handler may own the client, which then ends its calls.
    const auto operation = std::move(operation_);
    lock.unlock();
    stop_.request_stop();
  }

 private:
  void cancel() {
    finish(Status(StatusCode::Cancelled, "The operation was cancelled."), false);
    stop_.request_stop();
  }

  // The context cannot end while the lock is held and the wait is among its Waits.
  void finish(Result<T> result, bool may_run_here) {
    std::unique_lock lock(mutex_);
    if (!operation_) return;
    if (waits_ != nullptr) {
      post(std::move(result));
      return waits_->remove(this->shared_from_this());
    }
    if (!may_run_here) return post(std::move(result));
    auto operation = std::move(operation_);
    lock.unlock();
    Operation<Handler>::complete(std::move(operation), std::move(result));
  }

  // The handler's allocator is not used here, as it need not be safe on the client's thread.
  void post(Result<T> result) {
    const net::any_io_executor io = operation_->io_executor();
    net::post(io, [operation = std::move(operation_), value = std::move(result)]() mutable {
      Operation<Handler>::complete(std::move(operation), std::move(value));
    });
  }

  std::mutex mutex_;
  typename Operation<Handler>::Owner operation_;
  Waits* waits_ = nullptr;
  std::stop_source stop_;
  std::atomic<bool> started_ = false;
};

}  // namespace devknowledge::detail::DEVKNOWLEDGE_ASIO_FLAVOUR
