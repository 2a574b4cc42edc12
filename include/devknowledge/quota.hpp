#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// The calls that share a quota.
enum class QuotaGroup {
  Documents,  ///< get and batch_get.
  Search,
  Answers,  ///< These spend search quota too.
  None,     ///< Listing tools, and tools that the client does not know.
};
constexpr std::string_view to_string(QuotaGroup value) {
  return detail::enum_name(value, {"Documents", "Search", "Answers", "None"});
}

/// A project's quota, in requests. The defaults are Google's published ones. Each is at least 1.
/// A client without credentials has no project, so these limits do not apply to it.
struct QuotaLimits {
  int documents = 100;  ///< In a window; one request carries up to 20 documents.
  int search = 100;     ///< In a window.
  int answers = 10;     ///< In a window.
  int answers_per_day = 50;
  Duration window = std::chrono::minutes(1);
  /// Whether to keep some of each window for the calls that may come later in it, so that none
  /// waits for long. A job that has the quota to itself may switch this off, and spend it all at
  /// once.
  bool headroom = true;
};

/// The state of one limit.
struct QuotaUsage {
  int limit = 0;  ///< 0 when pacing is off, or no limit is known.
  int used = 0;
  int left = 0;         ///< 0 during a pause after a refusal.
  Duration frees_in{};  ///< Until `left` next rises; zero if nothing is used.
};

/// The state of every limit.
struct QuotaReport {
  QuotaUsage documents{};
  QuotaUsage search{};
  QuotaUsage answers{};
  QuotaUsage answers_per_day{};
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
