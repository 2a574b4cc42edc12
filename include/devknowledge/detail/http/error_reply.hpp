#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/detail/json/json_value.hpp"
#include "devknowledge/status.hpp"

// An HTTP error as a Status. The text is still the server's; explain() makes it fit to show.
namespace devknowledge::detail {

inline void raise_hint(std::optional<Duration>& hint, std::optional<Duration> candidate) {
  hint = (std::max)(hint, candidate);
}

inline void read_error_detail(const Json& item, StatusDetails& details) {
  const std::string& type = item["@type"].text();
  if (type.ends_with(".ErrorInfo") && details.reason.empty()) {
    details.reason = item["reason"].text();
    details.domain = item["domain"].text();
    for (const auto& [key, value] : item["metadata"].members()) {
      const auto* number = value.as<std::int64_t>();
      details.metadata.emplace_back(key, number ? std::to_string(*number) : value.text());
    }
  } else if (type.ends_with(".RetryInfo")) {
    std::string_view delay = item["retryDelay"].text();
    if (delay.ends_with('s')) delay.remove_suffix(1);
    raise_hint(details.retry_after, parse_seconds(delay));
  } else if (type.ends_with(".QuotaFailure")) {
    for (const Json& v : item["violations"].items()) {
      details.quota_violations.push_back({v["subject"].text(), v["description"].text(),
                                          v["quotaMetric"].text(), v["quotaId"].text(),
                                          v["quotaValue"].integer().value_or(0)});
    }
  } else if (type.ends_with(".BadRequest")) {
    for (const Json& v : item["fieldViolations"].items()) {
      details.field_violations.push_back({v["field"].text(), v["description"].text()});
    }
  } else if (type.ends_with(".Help")) {
    for (const Json& link : item["links"].items()) {
      details.help.push_back({link["description"].text(), link["url"].text()});
    }
  } else if (type.ends_with(".ResourceInfo")) {
    details.resource_name = item["resourceName"].text();
  } else if (type.ends_with(".RequestInfo")) {
    details.request_id = item["requestId"].text();
  } else if (type.ends_with(".LocalizedMessage")) {
    details.localized_message = item["message"].text();
  }
}

/// The HTTP status and the retry hint of the headers.
inline StatusDetails details_from_headers(const HttpResponse& response, Timestamp now) {
  StatusDetails details{.origin = Origin::Gateway, .http_status = response.status};
  const std::string retry_after(response.header("retry-after"));
  details.retry_after = parse_seconds(retry_after);
  if (const auto date = details.retry_after ? std::nullopt : parse_http_date(retry_after)) {
    // The server's own date takes the skew between the two clocks out.
    const Timestamp from = parse_http_date(std::string(response.header("date"))).value_or(now);
    if (*date > from) details.retry_after = *date - from;
  }
  if (const auto milliseconds = parse_seconds(response.header("retry-after-ms"))) {
    raise_hint(details.retry_after, *milliseconds / 1000);
  }
  return details;
}

/// Google's error object inside a body, which some front ends wrap in an array; else null.
inline const Json& error_object(const Json& body) {
  return (body.items().empty() ? body : body.items().front())["error"];
}

/// Whether a reply with a status of 2xx is an error all the same.
inline bool holds_error(const Json& body) { return !error_object(body).is_null(); }

inline Status status_from_error_object(const Json& error, StatusDetails details) {
  details.origin = Origin::Service;
  for (const Json& item : error["details"].items()) read_error_detail(item, details);
  if (details.reason.empty() && !error["errors"].items().empty()) {
    details.reason = error["errors"].items().front()["reason"].text();
  }
  const std::int64_t stated = std::clamp<std::int64_t>(error["code"].integer().value_or(0), 0, 999);
  const int http = details.http_status >= 300 ? details.http_status : static_cast<int>(stated);
  const StatusCode code = code_from_name(error["status"].text()).value_or(code_from_http(http));
  std::string message = error["message"].text();
  if (message.empty()) message = "The service answered HTTP " + std::to_string(http) + '.';
  return {code == StatusCode::Ok ? StatusCode::Unknown : code, std::move(message),
          std::move(details)};
}

/// The error of a reply that is not a success, whatever its body holds.
inline Status read_http_error(const HttpResponse& response, Timestamp now) {
  StatusDetails details = details_from_headers(response, now);
  const Result<Json> body = parse_json(response.body);
  if (body && error_object(*body).as<Json::Object>() != nullptr) {
    return status_from_error_object(error_object(*body), std::move(details));
  }
  StatusCode code = code_from_http(response.status);
  std::string message = "The server answered HTTP " + std::to_string(response.status);
  if (code == StatusCode::NotFound) {
    // Only the service's own word makes a document missing.
    code = StatusCode::Unimplemented;
    message += " without the service's error body. Check the endpoint";
  } else if (response.status == 407) {
    message += ": the proxy wants credentials. Put them in the proxy's URL";
  } else if (response.status / 100 == 3) {
    message += ", a redirect, which is not followed. Check the endpoint";
  }
  const std::string_view text = trim(response.body).substr(0, 65536);
  message += text.empty() ? "." : ". It said: " + std::string(text);
  return {code == StatusCode::Ok ? StatusCode::Unknown : code, std::move(message),
          std::move(details)};
}

}  // namespace devknowledge::detail
