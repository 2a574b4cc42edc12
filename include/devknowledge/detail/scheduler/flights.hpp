#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <utility>
#include <vector>

#include "devknowledge/detail/scheduler/link_capacity.hpp"
#include "devknowledge/detail/scheduler/reply_handler.hpp"

namespace devknowledge::detail {

/// The requests that are under way. It sends a batch, and passes the reply to the ReplyHandler.
class Flights {
 public:
  /// What is under way.
  struct Load {
    std::size_t batches = 0;       ///< Requests with several names.
    std::size_t single_calls = 0;  ///< Names that are not from a list.
    std::size_t probes = 0;        ///< Of a search for a bad name.
    std::size_t tests = 0;         ///< Of the service.
  };

  /// `wake` is called after each reply.
  Flights(const RequestContext& context, FetchTable& table, ReplyHandler& replies,
          const ServiceHealth& health, LinkCapacity& link, std::function<void()> wake)
      : context_(context),
        table_(table),
        replies_(replies),
        health_(health),
        link_(link),
        wake_(std::move(wake)) {}

  Flights(const Flights&) = delete;
  Flights& operator=(const Flights&) = delete;
  ~Flights() {
    for (const Flight& flight : flights_) flight.request->abandon();
  }

  /// Null if there is none.
  const Request* newest() const { return flights_.empty() ? nullptr : &*flights_.back().request; }

  Load load() const {
    Load load;
    for (const Flight& flight : flights_) {
      const Fetches& fetches = flight.batch.fetches;
      if (fetches.size() > 1) ++load.batches;
      if (!fetches.back()->from_list()) load.single_calls += fetches.size();
      if (flight.batch.search) ++load.probes;
      if (flight.batch.purpose != Batch::Purpose::Work) ++load.tests;
    }
    return load;
  }

  void send(Batch batch, std::unique_ptr<QuotaGate::Permit> permit) {
    Lane& lane = *batch.fetches.front()->lane;
    batch.without_mask = lane.mask == Lane::Mask::Dropped;
    ++lane.requests_in_flight;
    const auto flight = flights_.emplace(flights_.end());
    flight->batch = std::move(batch);
    table_.move(flight->batch.fetches, Fetch::State::Sent);
    flight->request.emplace(context_, std::move(permit), plan_for(flight));
    for (const auto& fetch : flight->batch.fetches) fetch->request = &*flight->request;
  }

  /// Cancels the requests whose callers have all left.
  void drop_abandoned() {
    flights_.remove_if([this](Flight& flight) {
      const Fetches& fetches = flight.batch.fetches;
      if (!std::all_of(fetches.begin(), fetches.end(), is_done)) return false;
      --fetches.front()->lane->requests_in_flight;
      flight.request->abandon();
      replies_.abandoned(std::move(flight.batch));
      return true;
    });
  }

 private:
  struct Flight {
    Batch batch;
    std::optional<Request> request{};
  };
  using List = std::list<Flight>;

  static Query query_for(const Batch& batch) {
    Query query = batch.fetches.front()->query();
    if (auto* documents = std::get_if<DocumentsQuery>(&query)) {
      for (const auto& fetch : batch.fetches) documents->names.push_back(fetch->key);
      if (batch.without_mask) documents->fields = {};
    }
    return query;
  }

  static std::vector<ObservedCall> calls_in(const Batch& batch) {
    std::set<std::uint64_t> seen{0};  // A call of the client's own has no id.
    std::vector<ObservedCall> calls;
    for (const auto& fetch : batch.fetches) {
      for (const auto& waiter : fetch->waiters) {
        if (seen.insert(waiter->call->observed.id).second) calls.push_back(waiter->call->observed);
      }
    }
    return calls;
  }

  Request::Plan plan_for(List::iterator flight) {
    const Batch& batch = flight->batch;
    Request::Plan plan{query_for(batch),
                       1,
                       context_.attempt_timeout(batch.fetches.front()->query()),
                       [this, flight] { keep_waiting_from(flight); },
                       [this, flight](Result<Reply> reply) { land(flight, std::move(reply)); },
                       [flight] { return calls_in(flight->batch); }};
    for (const auto& waiter : waiters_of(batch.fetches)) {
      if (!waiter->retrier) continue;
      plan.attempt = (std::max)(plan.attempt, waiter->retrier->attempts() + 1);
      plan.timeout = (std::max)(plan.timeout, waiter->retrier->timeout());
    }
    return plan;
  }

  // A server may send its replies one after another, so those behind this one are not stalled.
  void keep_waiting_from(List::iterator flight) {
    for (; flight != flights_.end(); ++flight) flight->request->keep_waiting();
  }

  void land(List::iterator flight, Result<Reply> reply) {
    List landed;
    landed.splice(landed.end(), flights_, flight);
    const Request& request = *flight->request;
    --flight->batch.fetches.front()->lane->requests_in_flight;
    link_.finished(context_.now() - request.started(), reply.ok());
    if (reply) {
      if (health_.is_down()) stop_waiting_for_stalls();
      replies_.succeeded(std::move(flight->batch), request, std::move(*reply));
    } else {
      replies_.failed(std::move(flight->batch), request, reply.status());
    }
    wake_();
  }

  // The service is back, so a request that it left hanging needs none of its extra time.
  void stop_waiting_for_stalls() {
    for (Flight& flight : flights_)
      flight.request->shorten_timeout(context_.attempt_timeout(flight.request->query()));
  }

  const RequestContext& context_;
  FetchTable& table_;
  ReplyHandler& replies_;
  const ServiceHealth& health_;
  LinkCapacity& link_;
  const std::function<void()> wake_;
  List flights_;
};

}  // namespace devknowledge::detail
