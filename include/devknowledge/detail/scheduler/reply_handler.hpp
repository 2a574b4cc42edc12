#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/detail/scheduler/outage.hpp"
#include "devknowledge/detail/scheduler/remedy.hpp"

namespace devknowledge::detail {

/// Acts on a reply: it gives the waiters their results, or applies the Remedy for a failure.
class ReplyHandler {
 public:
  /// `wake` is called when waiters come back from a backoff.
  ReplyHandler(const RequestContext& context, FetchTable& table, FetchQueue& queue,
               NameSearches& searches, ServiceHealth& health, std::function<void()> wake)
      : context_(context),
        table_(table),
        queue_(queue),
        searches_(searches),
        health_(health),
        backoffs_(context, table,
                  [this, wake = std::move(wake)](const Waiters& waiters, Instant since) {
                    outage_.resume(waiters, since);
                    wake();
                  }),
        outage_(context, table, queue, searches, health, backoffs_) {}

  void succeeded(Batch batch, const Request& request, Reply reply) {
    const std::shared_ptr<Fetch> first = batch.fetches.front();
    health_.answered();
    newest_success_ = (std::max)(newest_success_, request.started());
    if (!first->key.empty() && !is_costly(first->query()))
      health_.passed(first->query(), first->key);
    if (!first->lane->of_documents) return table_.deliver(first, std::move(reply));
    if (batch.without_mask) {
      Shape::of(first->query()).narrow(reply);
    } else {
      first->lane->mask = Lane::Mask::Accepted;
    }
    if (batch.search) searches_.start(batch.search->give_up(), batch.search->symptom());
    distribute(batch.fetches, std::get<std::vector<Document>>(reply));
  }

  void failed(Batch batch, const Request& request, const Status& status) {
    const FailedAttempt failure{status, request.started(), context_.now(),
                                draw(context_.options.random)};
    const Fetches& asked = batch.fetches;
    const Blame blame = blame_for(status, asked.front()->lane->of_documents);
    const std::optional<std::size_t> guilty = culprit(status, names_in(asked));
    // A test that the outage left hanging says nothing, once the service is back.
    const bool is_old_news = batch.sent_in_outage && !health_.is_down();
    if (!is_old_news) update_health(batch, failure);
    const Remedy remedy = remedy_for({.blame = blame,
                                      .several_names = asked.size() > 1,
                                      .culprit_known = guilty.has_value(),
                                      .mask_in_doubt = is_mask_in_doubt(batch, status),
                                      .not_chance = is_not_chance(asked, failure),
                                      .service_down = health_.is_down()});
    if (blame == Blame::Page && remedy != Remedy::Outage && !is_old_news) suspect(asked);
    // Any other suspects of its search are cleared, since these are enough to explain the fault.
    if (batch.search) table_.move(batch.search->give_up(), Fetch::State::Queued);

    switch (remedy) {
      case Remedy::DropMask:
        asked.front()->lane->mask = Lane::Mask::Dropped;
        return table_.move(asked, Fetch::State::Queued);
      case Remedy::FailCulprit:
        return fail_culprit(batch, guilty.value_or(0), failure, request);
      case Remedy::Search:
        return search(batch, failure);
      case Remedy::RetryOrSearch:
        backoffs_.count_attempt(waiters_of(asked), failure, &request);
        return search(batch, failure);
      case Remedy::RetryOrFail:
        return retry_or_fail(asked, blame, failure, request);
      case Remedy::Outage:
        return outage_.share(batch, failure, request);
    }
  }

  /// Nobody wants the reply any more.
  void abandoned(Batch batch) {
    if (batch.search) table_.move(batch.search->give_up(), Fetch::State::Queued);
  }

  /// Ends every fetch that is not in a request.
  void fail_waiting(const Status& status) {
    searches_.call_off();
    for (const auto& fetch : queue_.all()) table_.deliver(fetch, status);
  }

  /// Nobody is waiting any more.
  void stand_down() { backoffs_.clear(); }

  const Outage& outage() const { return outage_; }

 private:
  static std::vector<std::string> names_in(const Fetches& fetches) {
    std::vector<std::string> names;
    for (const auto& fetch : fetches) names.push_back(fetch->key);
    return names;
  }

  void distribute(const Fetches& asked, std::vector<Document>& documents) {
    for (const auto& fetch : asked) {
      const auto match = std::find_if(documents.begin(), documents.end(),
                                      [&](const Document& d) { return d.name == fetch->key; });
      if (match != documents.end()) {
        std::vector<Document> one;
        one.push_back(std::exchange(*match, {}));
        fetch->sizer().found();
        for (const auto& waiter : fetch->waiters) {
          if (waiter->call->list) waiter->call->list->under_way = true;
        }
        table_.deliver(fetch, Reply(std::move(one)));
      } else if (asked.size() > 1) {
        // Leaving a document out is not saying that it is missing.
        searches_.start({fetch}, StatusCode::NotFound);
      } else {
        table_.deliver(fetch, bad_reply("does not hold " + fetch->key + '.'));
      }
    }
  }

  void update_health(const Batch& batch, const FailedAttempt& failure) {
    const Status& status = failure.status;
    if (!is_service_fault(status)) {
      if (may_have_arrived(status) && cause_of(status) != Cause::RateLimit) health_.answered();
      return;
    }
    const bool alone = batch.fetches.size() == 1;
    // A probe is expected to fail, and so says nothing about the service.
    if (batch.search && !alone) return;
    health_.failed(failure);
    if (batch.purpose == Batch::Purpose::Control) return health_.control_failed();
    if (alone) health_.failed_alone(batch.fetches.front()->key);
  }

  static bool is_mask_in_doubt(const Batch& batch, const Status& status) {
    const Lane& lane = *batch.fetches.front()->lane;
    return status.code() == StatusCode::InvalidArgument && lane.key.fields != 0 &&
           !batch.without_mask && lane.mask != Lane::Mask::Accepted;
  }

  // Requests that hang together, with none passing beside them, have lost their connection.
  bool is_not_chance(const Fetches& asked, const FailedAttempt& failure) const {
    const bool hung = failure.took() >= context_.options.attempt_timeout;
    const bool others_passed = newest_success_ >= failure.started;
    const bool others_hang = health_.in_doubt() || asked.front()->lane->requests_in_flight > 0;
    if (hung && (others_passed || !others_hang)) return true;
    return std::any_of(asked.begin(), asked.end(),
                       [](const auto& fetch) { return fetch->suspicion != Suspicion::None; });
  }

  static void suspect(const Fetches& asked) {
    const Suspicion now = asked.size() == 1 ? Suspicion::FailedAlone : Suspicion::FailedInBatch;
    for (const auto& fetch : asked) fetch->suspicion = now;
    for (const auto& waiter : waiters_of(asked)) waiter->suspicion = now;
  }

  void fail_culprit(const Batch& batch, std::size_t guilty, const FailedAttempt& failure,
                    const Request& request) {
    const Fetches& asked = batch.fetches;
    const std::shared_ptr<Fetch>& bad = asked[guilty];
    // When errors name the document, a miss costs one request however full its batch is.
    if (asked.size() == 1 && !batch.search) bad->sizer().missed();
    for (const auto& waiter : backoffs_.count_attempt(waiters_of({bad}), failure, &request)) {
      const Status error = as_error_of(waiter->retrier->last(), bad->key);
      if (bad->open == 1) table_.keep(*bad, error);
      table_.settle(*waiter, error);
    }
    table_.move(asked, Fetch::State::Queued);
  }

  // Halving takes about five rounds. Where that is too slow, each name is asked for alone.
  void search(const Batch& batch, const FailedAttempt& failure) {
    Fetches suspects = batch.fetches;
    std::erase_if(suspects, is_done);
    if (suspects.empty()) return;
    if (!batch.search && !health_.in_doubt()) suspects.back()->sizer().missed();
    const Duration halving = failure.took() * 5;
    const auto cannot_wait_for_it = [&](const auto& fetch) {
      const bool single_call = !fetch->rank.bulk && !fetch->from_list();
      const Duration most =
          single_call ? std::chrono::seconds(2) : context_.options.attempt_timeout;
      return halving > most || after(failure.ended, halving) >= fetch->deadline;
    };
    if (std::none_of(suspects.begin(), suspects.end(), cannot_wait_for_it))
      return searches_.start(suspects, failure.status.code());
    for (const auto& fetch : suspects) searches_.start({fetch}, failure.status.code());
  }

  void retry_or_fail(const Fetches& asked, Blame blame, const FailedAttempt& failure,
                     const Request& request) {
    const bool pages_own = blame == Blame::Page && asked.front()->lane->of_documents;
    const Waiters given_up = backoffs_.count_attempt(waiters_of(asked), failure, &request);
    for (const auto& waiter : given_up) {
      const Status& error = waiter->retrier->last();
      table_.settle(*waiter, pages_own ? as_error_of(error, waiter->item().key) : error);
    }
    // A bad key would otherwise cost a request for every batch.
    if (!given_up.empty() && scope_of(failure.status) == Scope::Client)
      fail_waiting(failure.status);
  }

  const RequestContext& context_;
  FetchTable& table_;
  FetchQueue& queue_;
  NameSearches& searches_;
  ServiceHealth& health_;
  Backoffs backoffs_;
  Outage outage_;
  Instant newest_success_ = (Instant::min)();  // When that request left.
};

}  // namespace devknowledge::detail
