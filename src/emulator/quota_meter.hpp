#pragma once

#include <chrono>
#include <string>
#include <variant>
#include <vector>

#include "devknowledge/clock.hpp"
#include "devknowledge/detail/base/quota_time.hpp"
#include "devknowledge/query.hpp"
#include "devknowledge/quota.hpp"
#include "errors.hpp"

namespace devknowledge::testing {

/// Whose quota a request spends: without credentials, that of its IP address.
enum class Payer { Project, Address };

/// The service's side of the quota: fixed windows, each opened by its first request.
class QuotaMeter {
 public:
  QuotaMeter(const QuotaLimits& limits, int anonymous_limit)
      : length_(limits.window),
        documents_{"retrieval_requests", "RetrievalRequests", limits.documents},
        search_{"search_requests", "SearchRequests", limits.search},
        answers_{"answer_query_requests", "AnswerQueryRequests", limits.answers},
        day_{"answer_query_requests", "AnswerQueryRequests", limits.answers_per_day, true},
        anonymous_{"unauthenticated_requests", "UnauthenticatedRequests", anonymous_limit} {}

  /// Charges every window that the query draws on, or none if one is full.
  Status charge(const Query& query, Payer payer, const Clock& clock) {
    std::vector<Window*> windows;
    if (std::holds_alternative<DocumentsQuery>(query)) windows.push_back(&documents_);
    if (std::holds_alternative<SearchQuery>(query)) windows.push_back(&search_);
    if (std::holds_alternative<AnswerQuery>(query)) {
      windows = std::vector{&day_, &answers_, &search_};
    }
    if (payer == Payer::Address) windows = std::vector{&anonymous_};
    for (Window* window : windows) {
      if (window->used == 0 || clock.now() >= window->end) open(*window, clock);
      if (window->used >= window->limit) return refusal(*window);
    }
    for (Window* window : windows) ++window->used;
    return {};
  }

 private:
  struct Window {
    std::string metric;
    std::string name;
    int limit;
    bool daily = false;
    int used = 0;
    Timestamp start{};
    Instant end{};
  };

  void open(Window& window, const Clock& clock) const {
    window.used = 0;
    window.start = clock.wall_time();
    const Duration length = window.daily ? detail::until_quota_day_ends(window.start) : length_;
    window.end = detail::after(clock.now(), length);
    if (window.daily) {
      // A day lasts 23 to 25 hours, so this falls inside the day before.
      window.start += length - std::chrono::hours(36);
      window.start += detail::until_quota_day_ends(window.start);
    }
  }

  static Status refusal(const Window& window) {
    const std::string metric = std::string(service_host) + '/' + window.metric;
    const auto start = std::chrono::floor<std::chrono::seconds>(window.start).time_since_epoch();
    return service_error(
        StatusCode::ResourceExhausted,
        "Quota exceeded for quota metric '" + metric + "' and limit '" + window.name +
            (window.daily ? " per day'." : " per minute'."),
        {.reason = "RATE_LIMIT_EXCEEDED",
         .domain = "googleapis.com",
         .metadata = {
             {"service", service_host},
             {"consumer", "projects/123"},
             {"quota_location", "global"},
             {"quota_metric", metric},
             {"quota_limit", window.name + (window.daily ? "PerDay" : "PerMinute") + "PerProject"},
             {"quota_limit_value", std::to_string(window.limit)},
             {"quota_unit", window.daily ? "1/d/{project}" : "1/min/{project}"},
             {"window_start_time", std::to_string(start.count())}}});
  }

  Duration length_;
  Window documents_;
  Window search_;
  Window answers_;
  Window day_;
  Window anonymous_;
};

}  // namespace devknowledge::testing
