#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/clock.hpp"
#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/detail/request/explain.hpp"

namespace devknowledge {
namespace detail {

bool is_success(int status, std::string_view body) {
  if (status / 100 != 2) return false;
  // The search spares nearly every success a parse.
  if (!contains(body, "\"error\"")) return true;
  const Result<Json> json = parse_json(std::string(body));
  return !json || !holds_error(*json);
}

}  // namespace detail

// The steps of a client's transport, Request and Retrier, for a request of which nothing is known.
Status status_from_http(int status, const Headers& headers, std::string_view body) {
  if (detail::is_success(status, body)) return {};
  HttpResponse response{.status = status, .body = std::string(body)};
  for (const auto& [name, value] : headers) {
    response.headers.emplace_back(detail::lower(name), detail::trim(value));
  }
  const Timestamp now = Clock().wall_time();
  const Status received = detail::read_http_error(response, now);
  const Status clean = detail::cleaned(received, {ToolListQuery(), "", "", now});
  const Status advised = detail::advised(clean, detail::quota_advice(clean, now));
  StatusDetails details = advised.details();
  details.retry_after = detail::retry_hint(advised, now);
  return detail::AsReceived::attach({advised.code(), advised.message(), std::move(details)},
                                    received);
}

}  // namespace devknowledge
