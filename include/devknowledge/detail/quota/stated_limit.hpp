#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/status.hpp"

namespace devknowledge::detail {

/// What a refusal says of the limit that caused it.
struct StatedLimit {
  std::int64_t requests = 0;  ///< 0 if it does not say.
  std::optional<Duration> period{};
};

/// Reads the period of a unit such as "1/min/{project}" or "1/10s/{ip}".
inline std::optional<Duration> period_of_unit(std::string_view unit) {
  if (!unit.starts_with("1/")) return std::nullopt;
  const std::string_view period = unit.substr(2, unit.find('/', 2) - 2);
  if (period == "s") return std::chrono::seconds(1);
  if (period == "min") return std::chrono::minutes(1);
  if (period == "h") return std::chrono::hours(1);
  if (period.ends_with('s')) return parse_seconds(period.substr(0, period.size() - 1));
  return std::nullopt;
}

/// Reads the period of a limit's name, such as "ReadsPerMinutePerProject".
inline std::optional<Duration> period_of_name(const std::string& name) {
  if (contains(name, "PerSecond")) return std::chrono::seconds(1);
  if (contains(name, "PerMinute")) return std::chrono::minutes(1);
  if (contains(name, "PerHour")) return std::chrono::hours(1);
  return std::nullopt;
}

inline StatedLimit stated_limit(const Status& refusal) {
  const auto& violations = refusal.details().quota_violations;
  const QuotaViolation violation = violations.empty() ? QuotaViolation() : violations.front();
  StatedLimit stated{parse_integer(refusal.metadata("quota_limit_value")).value_or(violation.limit),
                     period_of_unit(refusal.metadata("quota_unit"))};
  if (!stated.period)
    stated.period = period_of_name(std::string(refusal.metadata("quota_limit")) + violation.id);
  return stated;
}

}  // namespace devknowledge::detail
