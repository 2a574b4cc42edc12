#pragma once

#include <chrono>
#include <cstddef>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/query.hpp"

namespace devknowledge::detail {

/// Tells an outage from a broken page, by the failures since the service last answered. A broken
/// page fails only the requests that hold it. An outage also fails the control: a request that has
/// passed before.
class ServiceHealth {
 public:
  struct Control {
    Query query;
    std::string key;
  };

  /// Whether requests should go one at a time, each for one name, until one passes.
  bool in_doubt() const { return streak_.failures >= 2; }

  /// Whether as many attempts have failed in a row as one call makes by default.
  bool is_failing() const { return streak_.failures >= proof; }

  /// Whether a call may be failed for the failures of others.
  bool is_down() const {
    if (streak_.unreachable) return in_doubt();
    if (!is_failing()) return false;
    return has_control() ? streak_.control_failed : streak_.failed_alone.size() >= proof;
  }

  /// Whether the tests that are under way are too few to show an outage, even if all of them fail.
  bool needs_more_tests_than(std::size_t under_way) const {
    return !is_down() && streak_.failed_alone.size() + under_way < proof;
  }

  /// When the first of the failures ended.
  Instant failing_since() const { return streak_.first_failure; }

  /// The control, if it should be the next test. It takes turns with the waiting names, because it
  /// may itself have broken.
  const Control* next_test() {
    const bool due = has_control() && streak_.failures + 1 >= proof &&
                     !streak_.failed_alone.empty() && !streak_.control_went_last;
    streak_.control_went_last = due;
    return due ? &*control_ : nullptr;
  }

  /// The service has answered, if only with a refusal of the request.
  void answered() { streak_ = {}; }

  void passed(const Query& query, const std::string& key) { control_ = {query, key}; }

  void control_failed() { streak_.control_failed = true; }

  void failed_alone(const std::string& key) {
    if (streak_.failed_alone.size() < proof) streak_.failed_alone.insert(key);
  }

  void failed(const FailedAttempt& attempt) {
    if (streak_.failures == 0) streak_.first_failure = attempt.ended;
    streak_.last_failure = attempt.ended;
    ++streak_.failures;
    streak_.unreachable = !may_have_arrived(attempt.status);
  }

  /// Nothing is being tried, so what the failures showed soon goes out of date.
  void forget_old_failures(Instant now) {
    if (now > after(streak_.last_failure, std::chrono::seconds(30))) streak_ = {};
  }

 private:
  static constexpr std::size_t proof = 5;

  struct Streak {
    std::size_t failures = 0;
    Instant first_failure{};
    Instant last_failure{};
    std::set<std::string> failed_alone{};
    bool unreachable = false;
    bool control_went_last = false;
    bool control_failed = false;
  };

  bool has_control() const { return control_ && !streak_.failed_alone.contains(control_->key); }

  Streak streak_;
  std::optional<Control> control_;
};

}  // namespace devknowledge::detail
