#pragma once

#include <chrono>

#include "devknowledge/time.hpp"

namespace devknowledge {

/// The calls that share a quota.
enum class QuotaGroup {
  Documents,  ///< get and batch_get.
  Search,
  Answers,  ///< These spend search quota too.
  None,     ///< Listing tools, and tools that the client does not know.
};

/// A project's quota, in requests. The defaults are Google's published ones. Each is at least 1.
struct QuotaLimits {
  int documents = 100;  ///< In a window; one request carries up to 20 documents.
  int search = 100;     ///< In a window.
  int answers = 10;     ///< In a window.
  int answers_per_day = 50;
  Duration window = std::chrono::minutes(1);
};

/// The state of one limit.
struct QuotaUsage {
  int limit = 0;  ///< 0 when pacing is off.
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
