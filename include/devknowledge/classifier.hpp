#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <initializer_list>
#include <string>
#include <string_view>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/headers.hpp"
#include "devknowledge/status.hpp"

namespace devknowledge {

/// Whether to try again.
enum class Retry {
  No,
  WithBackoff,
  WithLongerTimeout,  ///< With backoff, and with more time for the next attempt.
};
constexpr std::string_view to_string(Retry value) {
  return detail::enum_name(value, {"No", "WithBackoff", "WithLongerTimeout"});
}

/// What an error means for the caller.
enum class Cause {
  None,         ///< Success.
  Request,      ///< The request is wrong.
  Credentials,  ///< The key or token is missing, wrong or expired.
  Permission,   ///< The caller is known but refused, or the API is not enabled.
  Missing,      ///< There is no such document.
  RateLimit,    ///< The minute's quota is spent.
  DailyQuota,   ///< The day's quota is spent.
  Outage,       ///< The service cannot be reached.
  Timeout,
  Cancelled,
  ReplyLimit,  ///< The reply is over the client's limits.
  Other,
};
constexpr std::string_view to_string(Cause value) {
  return detail::enum_name(
      value, {"None", "Request", "Credentials", "Permission", "Missing", "RateLimit", "DailyQuota",
              "Outage", "Timeout", "Cancelled", "ReplyLimit", "Other"});
}

/// The cause that a code alone suggests.
constexpr Cause cause_of(StatusCode code) {
  switch (code) {
    case StatusCode::Ok:
      return Cause::None;
    case StatusCode::InvalidArgument:
      return Cause::Request;
    case StatusCode::Unauthenticated:
      return Cause::Credentials;
    case StatusCode::PermissionDenied:
      return Cause::Permission;
    case StatusCode::NotFound:
      return Cause::Missing;
    case StatusCode::ResourceExhausted:
      return Cause::RateLimit;
    case StatusCode::Unavailable:
      return Cause::Outage;
    case StatusCode::DeadlineExceeded:
      return Cause::Timeout;
    case StatusCode::Cancelled:
      return Cause::Cancelled;
    default:
      return Cause::Other;
  }
}

namespace detail {

constexpr bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (text == choice) return true;
  }
  return false;
}

/// Fields win over prose, which is read only when no field names a period.
inline bool is_daily(const Status& status) {
  std::string fields = status.reason();
  fields += status.metadata("quota_unit");
  fields += status.metadata("quota_limit");
  for (const QuotaViolation& violation : status.details().quota_violations) fields += violation.id;
  fields = lower(fields);
  for (const std::string_view day : {"/d/", "perday", "per_day", "daily"}) {
    if (contains(fields, day)) return true;
  }
  if (contains(fields, "/min") || contains(fields, "minute")) return false;
  const std::string prose = lower(server_text(status));
  return contains(prose, "per day") && !contains(prose, "per minute");
}

}  // namespace detail

/// The cause of an error, read from its details as well as its code.
inline Cause cause_of(const Status& status) {
  const Cause by_code = cause_of(status.code());
  if (by_code == Cause::None || by_code == Cause::Cancelled) return by_code;
  const StatusDetails& details = status.details();
  if (details.origin == Origin::ReplyLimit) return Cause::ReplyLimit;
  if (details.origin == Origin::Credentials) {
    // A token server's own rate limit says nothing about this service's quota.
    if (by_code == Cause::RateLimit) return Cause::Outage;
    return by_code == Cause::Outage || by_code == Cause::Timeout ? by_code : Cause::Credentials;
  }
  if (details.stop_reason == StopReason::DailyQuota) return Cause::DailyQuota;
  if (by_code == Cause::RateLimit || !details.quota_violations.empty() ||
      detail::is_one_of(details.reason,
                        {"RATE_LIMIT_EXCEEDED", "RESOURCE_QUOTA_EXCEEDED", "rateLimitExceeded",
                         "userRateLimitExceeded", "quotaExceeded", "dailyLimitExceeded"})) {
    return detail::is_daily(status) ? Cause::DailyQuota : Cause::RateLimit;
  }
  if (details.reason.ends_with("_BLOCKED") ||
      detail::is_one_of(details.reason, {"SERVICE_DISABLED", "USER_PROJECT_DENIED",
                                         "BILLING_DISABLED", "CONSUMER_INVALID"})) {
    return Cause::Permission;
  }
  if (details.reason.starts_with("API_KEY_") || details.reason == "keyInvalid" ||
      (by_code == Cause::Request && detail::contains(detail::server_text(status), "API key"))) {
    return Cause::Credentials;
  }
  return by_code;
}

/// How far an error reaches.
enum class Scope {
  Document,  ///< It says nothing about other documents, which are still worth asking for.
  Request,   ///< Other requests may meet it too, or may not.
  Client,    ///< Every request of this client would fail in the same way.
};
constexpr std::string_view to_string(Scope value) {
  return detail::enum_name(value, {"Document", "Request", "Client"});
}

/// Tells a loop over many documents whether to go on.
inline Scope scope_of(const Status& status) {
  const Cause cause = cause_of(status);
  if (status.details().service_down || cause == Cause::Credentials || cause == Cause::DailyQuota ||
      (cause == Cause::Permission && !status.reason().empty()) ||
      (cause == Cause::Other && status.details().origin == Origin::Connection)) {
    return Scope::Client;
  }
  const bool own = cause == Cause::Missing || cause == Cause::Request ||
                   cause == Cause::ReplyLimit || status.code() == StatusCode::Internal ||
                   !status.details().resource_name.empty();
  return own ? Scope::Document : Scope::Request;
}

namespace detail {

inline bool is_from_service(const Status& status) {
  return status.details().origin == Origin::Service || status.details().origin == Origin::Tool;
}

/// Whether the service itself has said that a document is not there.
inline bool is_missing(const Status& status) {
  return is_from_service(status) && cause_of(status) == Cause::Missing;
}

}  // namespace detail

/// Whether an error with this cause is worth another attempt.
constexpr Retry classify(Cause cause) {
  if (cause == Cause::Timeout) return Retry::WithLongerTimeout;
  return cause == Cause::RateLimit || cause == Cause::Outage ? Retry::WithBackoff : Retry::No;
}

/// Classifies a canonical code.
constexpr Retry classify(StatusCode code) { return classify(cause_of(code)); }
/// Classifies an HTTP status.
constexpr Retry classify_http(int status) { return classify(code_from_http(status)); }
/// Classifies a gRPC code by number.
constexpr Retry classify_grpc(int number) { return classify(code_from_grpc(number)); }
/// Classifies a gRPC code by name, such as "UNAVAILABLE".
constexpr Retry classify_grpc(std::string_view name) {
  return classify(detail::code_from_name(name).value_or(StatusCode::Unknown));
}
/// Classifies a libcurl `CURLcode`.
constexpr Retry classify_curl(int curl_code) { return classify(code_from_curl(curl_code)); }
/// Classifies a whole error: a spent daily quota is final, and a rate limit sent as 403 is not.
inline Retry classify(const Status& status) { return classify(cause_of(status)); }

/// The Status of an HTTP reply from any Google API, read by the client's own code: the telling
/// code, the google.rpc details and the hint, on the system's clock. It is OK for a 2xx reply that
/// holds no error. Header names may be in any case. A Transport may hand the result to its client
/// as it is.
///
/// It knows nothing of the request, so it neither gives advice on a credential nor removes one that
/// the server has echoed. It is the only function of this header that needs the library linked.
Status status_from_http(int status, const Headers& headers, std::string_view body);

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
