#pragma once

#include <functional>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>

#include "devknowledge/detail/engine/store_lookups.hpp"
#include "devknowledge/detail/platform/process.hpp"
#include "devknowledge/detail/scheduler/scheduler.hpp"

namespace devknowledge::detail {

/// Sees each call through on the event loop: its deadline and stop token, the store, and the
/// Scheduler of its quota group. Every call completes exactly once.
class CallRunner {
 public:
  CallRunner(const RequestContext& context, const Quotas& quotas, Cache& cache)
      : context_(context),
        quotas_(quotas),
        cache_(cache),
        lookups_(cache, context.runtime, context.monitor,
                 [this](const auto& call) { ask_service(call); }) {}

  ~CallRunner() {
    while (!calls_.empty()) interrupt(calls_.begin()->second, StopReason::Cancelled);
    cache_.flush();
  }

  void start(const std::shared_ptr<ClientCall>& call) {
    calls_.emplace(call.get(), call);
    call->on_complete = [this](ClientCall& finished) { complete(finished); };
    if (call->deadline != never) {
      if (call->deadline <= context_.now()) return interrupt(call, StopReason::Deadline);
      call->timer = context_.runtime.at(call->deadline, interrupter(call, StopReason::Deadline));
    }
    if (call->options.stop_token().stop_possible()) {
      call->on_stop = std::make_unique<OnStop>(
          call->options.stop_token(),
          [&runtime = context_.runtime, task = interrupter(call, StopReason::Cancelled)] {
            runtime.post(task);
          });
    }
    lookups_.add(call);
  }

 private:
  void ask_service(const std::shared_ptr<ClientCall>& call) {
    if (call->options.cache() == CacheMode::Offline)
      return serve_offline(cache_, *call, context_.monitor);
    // Another call may have fetched these since the caller looked.
    serve_from_memory(cache_, *call, context_.monitor);
    if (call->options.stop_token().stop_requested()) interrupt(call, StopReason::Cancelled);
    if (call->open == 0) return;
    Scheduler& scheduler = scheduler_of(*call);
    if (scheduler.service_is_failing()) serve_stale_at_once(*call, scheduler);
    if (call->open > 0) scheduler.add(call);
  }

  // Unless some call asks the service, nobody would see it return. So one of the client's own does.
  void serve_stale_at_once(ClientCall& call, const Scheduler& scheduler) {
    const std::optional<std::string> served = serve_stale_unasked(cache_, call);
    if (!served || call.open > 0 || !scheduler.is_idle()) return;
    start(
        std::make_shared<ClientCall>(ClientCall{.query = call.query,
                                                .options = CallOptions().cache(CacheMode::Refresh),
                                                .done = [](std::vector<Item>& /*items*/) {},
                                                .items = {{*served}},
                                                .open = 1}));
  }

  Scheduler& scheduler_of(const ClientCall& call) {
    const QuotaGroup group = quota_group(call.query);
    return schedulers_.try_emplace(group, group, context_, quotas_, cache_, [this] { wake(); })
        .first->second;
  }

  void wake() {
    if (dispatch_) return;
    dispatch_ = context_.runtime.soon([this] {
      dispatch_.reset();
      for (auto& [group, scheduler] : schedulers_) scheduler.dispatch();
    });
  }

  std::function<void()> interrupter(const std::shared_ptr<ClientCall>& call, StopReason why) {
    return [this, weak = std::weak_ptr(call), why] {
      if (const auto alive = weak.lock(); alive && alive->open > 0) interrupt(alive, why);
    };
  }

  void interrupt(std::shared_ptr<ClientCall> call, StopReason why) {
    Status obstacle;
    Status error;
    for (std::size_t i = 0; i < call->items.size(); ++i) {
      if (!call->is_open(i)) continue;
      const Item& item = call->items[i];
      Status last;
      if (item.waiter != nullptr) last = schedulers_.at(quota_group(call->query)).leave(item);
      // The items of a long list share one error.
      if (error.ok() || last.message() != obstacle.message()) {
        obstacle = last;
        error = why == StopReason::Deadline ? timed_out(last) : cancelled(last);
      }
      call->settle(i, error);
    }
  }

  void complete(ClientCall& call) {
    call.timer.reset();
    call.lookup.reset();
    call.on_stop.reset();
    calls_.erase(&call);
    serve_stale(cache_, call);
    const DelayExit until_the_callback_is_gone;
    std::exchange(call.done, nullptr)(call.items);
  }

  const RequestContext& context_;
  const Quotas& quotas_;
  Cache& cache_;
  std::unordered_map<const ClientCall*, std::shared_ptr<ClientCall>> calls_;
  Pending dispatch_;
  // Answers come before searches here, a stream of which would otherwise take every shared slot.
  std::map<QuotaGroup, Scheduler, std::greater<>> schedulers_;
  StoreLookups lookups_;
};

}  // namespace devknowledge::detail
