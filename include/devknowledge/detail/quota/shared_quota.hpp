#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/detail/auth/identity.hpp"
#include "devknowledge/detail/cache/store_link.hpp"
#include "devknowledge/detail/quota/slot_reservation.hpp"

namespace devknowledge::detail {

/// A QuotaLedger's windows, kept in a Store for all of a project's processes.
class SharedQuota {
 public:
  SharedQuota(std::shared_ptr<QuotaLedger> ledger, const std::string& endpoint,
              const Identity& identity)
      : ledger_(std::move(ledger)),
        anonymous_(identity.anonymous()),
        prefix_("v1 " + endpoint + ' ' + payer(identity)) {}

  /// A name for a slot that no other process will choose.
  static std::string new_ticket() {
    std::random_device random;
    return std::to_string(random()) + '-' + std::to_string(random());
  }

  /// `done` gets nothing if the request may go: the slot is taken, or the store did not answer.
  [[nodiscard]] Pending reserve(StoreLink& link, std::span<const Limit> limits,
                                const std::string& ticket, Claim claim, Duration waited, Moment now,
                                Instant deadline, std::function<void(std::optional<Delay>)> done) {
    std::vector<QuotaWindow> wanted = windows(limits, Spent::MinuteAndDay, now);
    for (QuotaWindow& window : wanted) window.hold += unsettled_margin;
    const Duration period = ledger_->rate(limits.front()).period;
    return link.ask<std::optional<Delay>>(
        SlotReservation{limits, wanted, period, ticket, claim, waited}, deadline,
        [done = std::move(done)](auto answer) { done(answer.value_or(std::nullopt)); });
  }

  void settle(StoreLink& link, std::span<const Limit> limits, const std::string& ticket,
              Spent spent, Moment now) {
    link.tell([held = windows(limits, spent, now), ticket](Store& store) {
      return store.settle(held, ticket);
    });
  }

  void pause(StoreLink& link, Limit limit, Duration time) {
    link.tell([name = key(limit), time](Store& store) { return store.pause(name, time); });
  }

  /// Asks the store on this thread.
  Result<QuotaReport> report(Store& store, Moment now) const {
    constexpr std::array all{kDocuments, kSearch, kAnswers, kAnswersPerDay, kAnonymous};
    const std::vector<QuotaWindow> asked = windows(all, Spent::Nothing, now);
    const auto states = one_for_each(store.inspect(asked), asked.size());
    if (!states) return states.status();
    const auto use = [&](Limit limit) { return usage_of((*states)[limit], asked[limit].limit); };
    return make_report(anonymous_, use);
  }

 private:
  static std::string payer(const Identity& identity) {
    if (identity.anonymous()) return "anonymous";
    if (identity.quota_project.empty()) return "credential:" + digest(identity.principal);
    return "project:" + identity.quota_project;
  }

  std::string key(Limit limit) const {
    constexpr std::array names{" documents", " search", " answers", " answers-per-day",
                               " requests"};
    // Slots that are held for different lengths of time cannot share a window.
    const Duration period = ledger_->rate(limit).period;
    if (period == ledger_->period()) return prefix_ + names[limit];
    return prefix_ + names[limit] + " per " + describe(period);
  }

  std::vector<QuotaWindow> windows(std::span<const Limit> limits, Spent spent, Moment now) const {
    std::vector<QuotaWindow> result;
    for (const Limit limit : limits) {
      const Rate rate = ledger_->rate(limit);
      result.push_back({key(limit), rate.limit, QuotaLedger::hold(limit, rate, spent, now)});
    }
    return result;
  }

  std::shared_ptr<QuotaLedger> ledger_;
  bool anonymous_;
  std::string prefix_;
};

}  // namespace devknowledge::detail
