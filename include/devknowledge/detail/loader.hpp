#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "devknowledge/detail/batcher.hpp"
#include "devknowledge/detail/cache.hpp"
#include "devknowledge/detail/job.hpp"

namespace devknowledge::detail {

/// Sees each job through on the event loop: its deadline and stop token, the store, and the Batcher
/// that it shares with calls like it. Every job completes exactly once.
class Loader {
 public:
  Loader(const CallContext& context, Cache& cache, Recall& recall)
      : context_(context), cache_(cache), recall_(recall) {}

  ~Loader() {
    while (!jobs_.empty()) interrupt(jobs_.begin()->second, StopReason::Cancelled);
  }

  void start(const std::shared_ptr<Job>& job) {
    jobs_.emplace(job.get(), job);
    job->on_complete = [this](Job& finished) { complete(finished); };
    if (job->deadline != never) {
      if (job->deadline <= context_.runtime.clock().now())
        return interrupt(job, StopReason::Deadline);
      job->timer = context_.runtime.at(job->deadline, interrupter(job, StopReason::Deadline));
    }
    if (job->options.stop_token().stop_possible()) {
      job->on_stop = std::make_unique<std::stop_callback<std::function<void()>>>(
          job->options.stop_token(),
          [&runtime = context_.runtime, task = interrupter(job, StopReason::Cancelled)] {
            runtime.post(task);
          });
    }
    cache_.load(job, 0, [this, job] {
      // Another call may have fetched these since the caller looked.
      recall_.serve(*job);
      if (job->options.stop_token().stop_requested()) interrupt(job, StopReason::Cancelled);
      if (job->open > 0) batcher_for(*job).add(job);
    });
  }

 private:
  // Jobs with equal keys can share requests.
  using Lane = std::tuple<std::string, DocumentView, std::uint32_t, const void*, std::uint64_t>;

  Batcher& batcher_for(const Job& job) {
    const bool documents = std::holds_alternative<DocumentsQuery>(job.query);
    const std::string& key = job.items.front().key;
    const bool shares = context_.options.batching && (documents || !key.empty());
    const Shape shape = Shape::of(job.query);
    const auto [lane, is_new] =
        batchers_.try_emplace({documents ? "" : key, shape.view, shape.fields,
                               job.options.retry().get(), shares ? 0 : ++private_lanes_});
    if (is_new) {
      lane->second = std::make_unique<Batcher>(context_, cache_, tempo_, job,
                                               [this, place = lane] { batchers_.erase(place); });
    }
    return *lane->second;
  }

  static std::function<void()> interrupter(const std::shared_ptr<Job>& job, StopReason why) {
    return [weak = std::weak_ptr(job), why] {
      if (const auto alive = weak.lock(); alive && alive->open > 0) interrupt(alive, why);
    };
  }

  static void interrupt(std::shared_ptr<Job> job, StopReason why) {
    std::unordered_map<const Call*, Status> errors;
    for (std::size_t i = 0; i < job->items.size(); ++i) {
      if (!job->is_open(i)) continue;
      const Call* call = job->batcher != nullptr ? job->batcher->leave(job->items[i]) : nullptr;
      Status& error = errors[call];
      if (error.ok()) {
        const Status last = call != nullptr ? call->obstacle() : Status();
        error = why == StopReason::Deadline ? timed_out(last) : cancelled(last);
      }
      job->settle(i, error);
    }
  }

  void complete(Job& job) {
    job.timer.reset();
    job.lookup.reset();
    job.on_stop.reset();
    jobs_.erase(&job);
    recall_.serve_stale(job);
    std::exchange(job.done, nullptr)(job.items);
  }

  const CallContext& context_;
  Cache& cache_;
  Recall& recall_;
  Tempo tempo_;
  std::unordered_map<const Job*, std::shared_ptr<Job>> jobs_;
  std::map<Lane, std::unique_ptr<Batcher>> batchers_;
  std::uint64_t private_lanes_ = 0;
};

}  // namespace devknowledge::detail
