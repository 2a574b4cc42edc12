#pragma once

#include <algorithm>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "devknowledge/detail/runtime/monitor.hpp"
#include "devknowledge/detail/runtime/worker.hpp"
#include "devknowledge/store.hpp"

namespace devknowledge::detail {

/// Runs a Store's blocking calls off the loop, in order, and does without a store that fails or
/// falls behind until it has had time to recover.
class StoreLink {
 public:
  StoreLink(Runtime& runtime, Monitor& monitor, std::shared_ptr<Store> store)
      : runtime_(runtime), monitor_(monitor), store_(std::move(store)) {}

  bool usable() {
    if (!store_ || now() < resting_until_) return false;
    // A long queue is no sign of a dead store, as long as it moves.
    if (sent_.empty() || now() - last_progress_ < patience) return true;
    fail({StatusCode::DeadlineExceeded,
          "The store has not answered for " + describe(patience) + '.'});
    return false;
  }

  /// Runs `work` if the store is usable, and waits for nothing.
  void tell(std::function<Status(Store&)> work) {
    if (usable()) send(std::move(work), [](bool /*ok*/) {});
  }

  /// Runs `work` on a store that is usable(). `done` gets nothing if it fails, or if it takes half
  /// the time that is left before `deadline`.
  template <class T>
  [[nodiscard]] Pending ask(std::function<Result<T>(Store&)> work, Instant deadline,
                            std::function<void(std::optional<T>)> done) {
    struct Question final : Operation {
      std::shared_ptr<std::function<void(std::optional<T>)>> done;
      Pending timer;
    };
    auto question = std::make_unique<Question>();
    question->done = std::make_shared<decltype(done)>(std::move(done));
    const auto answer = [waiting = std::weak_ptr(question->done)](std::optional<T> value) {
      const auto call = waiting.lock();
      if (call && *call) std::exchange(*call, nullptr)(std::move(value));
    };
    const auto value = std::make_shared<std::optional<T>>();
    send(
        [work = std::move(work), value](Store& store) {
          Result<T> result = work(store);
          if (result) *value = std::move(*result);
          return result.status();
        },
        [answer, value](bool ok) { answer(ok ? std::move(*value) : std::nullopt); });
    const Duration limit = (std::min)(patience, (deadline - now()) / 2);
    question->timer = runtime_.at(after(now(), limit), [this, answer] {
      usable();
      answer(std::nullopt);
    });
    return question;
  }

 private:
  static constexpr Duration patience = std::chrono::seconds(2);
  static constexpr Duration rest = std::chrono::seconds(5);

  Instant now() { return runtime_.clock().now(); }

  void send(std::function<Status(Store&)> work, std::function<void(bool)> done) {
    // Work that has queued for too long is dropped, which bounds the queue and the destructor.
    auto timely = [work = std::move(work), store = store_, &clock = runtime_.clock(),
                   expires = now() + patience] {
      if (clock.now() < expires) return work(*store);
      return Status(StatusCode::ResourceExhausted, "The store is too slow to keep up.");
    };
    auto finish = [this, done = std::move(done)](const Status& status) {
      sent_.pop_front();
      last_progress_ = now();
      if (!status.ok()) fail(status);
      done(status.ok());
    };
    if (sent_.empty()) last_progress_ = now();
    sent_.push_back(worker_.run<Status>(runtime_, std::move(timely), std::move(finish)));
  }

  void fail(const Status& status) {
    if (now() < resting_until_) return;
    if (status.reason() == cache_only_reason) {
      resting_until_ = never;  // This is the quota's link, and the store will never have a quota.
      return;
    }
    // A store that is full, or behind with its writes, still answers lookups.
    if (status.code() != StatusCode::ResourceExhausted) resting_until_ = now() + rest;
    monitor_.store_failed(status);
  }

  Runtime& runtime_;
  Monitor& monitor_;
  const std::shared_ptr<Store> store_;
  std::deque<Pending> sent_;
  Instant last_progress_{};
  Instant resting_until_{};
  Worker worker_;
};

}  // namespace devknowledge::detail
