#pragma once

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>
#include <vector>

#include "devknowledge/detail/scheduler/flights.hpp"
#include "devknowledge/detail/scheduler/pacing.hpp"

namespace devknowledge::detail {

/// The request that should leave next.
struct Departure {
  enum class Kind {
    Batch,       ///< From the queue.
    Probe,       ///< Of a search for a bad name.
    ServiceTest  ///< One name, while the service may be down.
  };
  Kind kind;
  bool bulk = false;
  Instant not_before{};
  Patience patience{};
  std::vector<Fetch*> batch{};
  std::optional<Gathering> gathering{};  ///< Set if it may wait for company.

  Claim claim(Instant now) const {
    return {now < patience.until ? patience.pace : Pace::AtOnce, bulk};
  }
};

/// Chooses the next request: whose turn it is, what it carries, and how long it may be held.
class DeparturePlanner {
 public:
  /// What it reads.
  struct Parts {
    const RequestContext& context;
    FetchQueue& queue;
    NameSearches& searches;
    const ServiceHealth& health;
    const Flights& flights;
    const LinkCapacity& link;
    const Pacing& pacing;
  };

  explicit DeparturePlanner(const Parts& parts) : in_(parts) {}

  /// Nothing if no request can leave until another has come back.
  std::optional<Departure> next() const {
    if (in_.queue.empty() && in_.searches.empty()) return std::nullopt;
    std::optional<Departure> departure = in_.health.in_doubt() ? service_test() : work();
    if (!departure) return std::nullopt;
    departure->patience.until = (std::min)(departure->patience.until, last_moment());
    if (departure->kind == Departure::Kind::Batch)
      departure->not_before = (std::min)(departure->not_before, last_moment());
    return departure;
  }

  /// A request has left. `with_bulk`: it carries some.
  void departed(bool with_bulk) {
    const bool bulk_waits = in_.queue.bulk_count() > 0 || in_.searches.has_bulk();
    bulk_passed_over_ = bulk_waits && !with_bulk ? bulk_passed_over_ + 1 : 0;
  }

  /// To hold anything after this could make the most urgent call miss its deadline.
  Instant last_moment() const {
    const Fetch* urgent = in_.queue.most_urgent();
    if (urgent == nullptr) return never;
    if (const std::optional<Duration> round_trip = in_.link.round_trip())
      return urgent->deadline - *round_trip * 2 - std::chrono::milliseconds(50);
    return urgent->queued_at + (urgent->deadline - urgent->queued_at) / 10;
  }

  /// The newest interactive fetch, if it has not had a try. Otherwise null.
  Fetch* newcomer() const {
    Fetch* newest = in_.queue.last_interactive();
    const bool untried =
        newest != nullptr && !newest->is_retry && newest->suspicion == Suspicion::None;
    return untried ? newest : nullptr;
  }

 private:
  Instant now() const { return in_.context.now(); }

  std::optional<Departure> work() const {
    std::optional<Departure> interactive = interactive_work();
    std::optional<Departure> bulk = bulk_work();
    if (!interactive || !bulk) return interactive ? interactive : bulk;
    // Bulk gets every fourth request, however many interactive calls wait.
    if (bulk_passed_over_ < 3 || bulk->not_before > now()) return interactive;
    bulk->patience = interactive->patience;
    return bulk;
  }

  std::optional<Departure> interactive_work() const {
    if (in_.searches.has_interactive()) return Departure{.kind = Departure::Kind::Probe};
    Fetch* first = in_.queue.first_interactive();
    std::optional<Departure> departure = first != nullptr ? batch_from(*first) : std::nullopt;
    if (!departure) return std::nullopt;
    const Gathering gathering = gathering_of(departure->batch);
    const bool may_gain_company = gathering.names < batch_size_for(*first) && !first->is_retry &&
                                  first->lane->key.private_to == 0;
    const bool bulk_queued = in_.queue.bulk_count() > 0;
    if (may_gain_company) {
      departure->gathering = gathering;
      departure->patience = in_.pacing.of_short_batch(gathering, bulk_queued, now());
    }
    if (bulk_queued && in_.pacing.bulk_is_too_long())
      departure->patience = in_.pacing.of_bulk(now());
    return departure;
  }

  std::optional<Departure> bulk_work() const {
    std::optional<Departure> departure;
    if (in_.searches.has_bulk()) {
      departure = {.kind = Departure::Kind::Probe, .bulk = true};
    } else if (Fetch* first = in_.queue.first_bulk()) {
      departure = batch_from(*first);
    }
    if (departure) departure->patience = in_.pacing.of_bulk(now());
    return departure;
  }

  static std::size_t batch_size_for(const Fetch& first) {
    return first.can_join_batch() ? first.sizer().batch_size() : 1;
  }

  std::optional<Departure> batch_from(Fetch& first) const {
    Departure departure{.kind = Departure::Kind::Batch, .bulk = first.rank.bulk, .batch = {&first}};
    if (!first.can_join_batch()) return departure;
    const Lane& lane = *first.lane;
    const std::size_t size = batch_size_for(first);
    // Interactive calls do not ride with a list that is full of bad names.
    const bool takes_bulk = first.rank.bulk || lane.list_sizer.batch_size() == max_batch_names;
    for (auto next = lane.queued.upper_bound(first.rank); next != lane.queued.end(); ++next) {
      if (departure.batch.size() == size || (next->first.bulk && !takes_bulk)) break;
      departure.batch.push_back(next->second);
    }
    if (!has_room_for(departure) && now() < last_moment()) return std::nullopt;
    if (departure.batch.size() < size)
      departure.not_before = after(first.queued_at, time_to_fill(*departure.batch.back()));
    return departure;
  }

  bool has_room_for(const Departure& departure) const {
    const Fetch& first = *departure.batch.front();
    const Lane& lane = *first.lane;
    if (first.from_list() && !lane.list_sizer.allows_another(lane.requests_in_flight)) return false;
    // A list must never shut an interactive call out.
    const std::size_t most = in_.link.max_batches() + (departure.bulk ? 0 : 1);
    return departure.batch.size() == 1 || in_.flights.load().batches < most;
  }

  // A short batch waits for names that are about to come: the rest of the calls that are being made
  // in one go, a crowd of callers whose replies are on their way, or those that a search will
  // clear.
  Duration time_to_fill(const Fetch& last) const {
    constexpr Duration for_replies = std::chrono::milliseconds(250);
    const Flights::Load load = in_.flights.load();
    if (last.from_list()) return last.rank.bulk && load.probes > 0 ? for_replies : Duration();
    if (load.single_calls >= max_batch_names) return for_replies;
    return load.single_calls > 0 ? one_go : Duration();
  }

  static Gathering gathering_of(const std::vector<Fetch*>& batch) {
    Gathering gathering{.last = batch.front()->queued_at};
    for (const Fetch* fetch : batch) {
      if (fetch->rank.bulk) break;
      ++gathering.names;
      gathering.first = (std::min)(gathering.first, fetch->queued_at);
      gathering.last = (std::max)(gathering.last, fetch->queued_at);
    }
    return gathering;
  }

  Departure service_test() const {
    Departure test{.kind = Departure::Kind::ServiceTest};
    if (in_.health.is_down()) test.patience.pace = Pace::Steady;
    if (const Request* newest = in_.flights.newest())
      test.not_before = after(newest->started(), time_between_tests());
    return test;
  }

  // A test that hangs must not hide the service's return, so another joins it after a while: soon
  // if a page may be the cause or a caller has not had a try, and otherwise seldom.
  Duration time_between_tests() const {
    const Duration soon = std::chrono::seconds(1) + in_.link.round_trip().value_or(Duration());
    const bool may_be_a_page = in_.health.needs_more_tests_than(in_.flights.load().tests);
    return may_be_a_page || newcomer() != nullptr ? soon : in_.context.options.attempt_timeout;
  }

  const Parts in_;
  int bulk_passed_over_ = 0;
};

}  // namespace devknowledge::detail
