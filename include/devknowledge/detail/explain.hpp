#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/http.hpp"
#include "devknowledge/detail/quota_time.hpp"

// Makes a transport's error fit to show.
namespace devknowledge::detail {

template <class Visit>
void for_each_text(StatusDetails& details, Visit visit) {
  for (std::string* text : {&details.reason, &details.domain, &details.resource_name,
                            &details.request_id, &details.localized_message}) {
    visit(*text);
  }
  for (auto& [key, value] : details.metadata) visit(key), visit(value);
  for (QuotaViolation& v : details.quota_violations) {
    visit(v.subject), visit(v.description), visit(v.metric), visit(v.id);
  }
  for (FieldViolation& v : details.field_violations) visit(v.field), visit(v.description);
  for (HelpLink& link : details.help) visit(link.description), visit(link.url);
}

inline std::string without(std::string_view text, std::string_view secret) {
  std::string result;
  // Something this short is no credential, and would match ordinary words.
  for (std::size_t at = 0; secret.size() > 4 && (at = text.find(secret)) != std::string::npos;) {
    result.append(text.substr(0, at)).append("[redacted]");
    text.remove_prefix(at + secret.size());
  }
  return result.append(text);
}

inline std::string daily_quota_advice(Duration wait, Timestamp now) {
  return "The daily quota returns at " +
         format_timestamp(std::chrono::round<std::chrono::seconds>(now + wait)) +
         ", midnight Pacific time.";
}

inline std::string advice(const Status& status, const std::string& source, Timestamp now) {
  const Cause cause = cause_of(status);
  const std::optional<Duration> wait = retry_hint(status, now);
  if (cause == Cause::DailyQuota) return ' ' + daily_quota_advice(*wait, now);
  if (cause == Cause::RateLimit && wait) return " The quota returns in " + describe(*wait) + '.';
  if (cause != Cause::Credentials && cause != Cause::Permission) return {};
  std::string text = " The credential came from " + source + '.';
  if (cause == Cause::Credentials) return text + " Check that it is whole and still valid.";
  if (contains(status.message(), "quota project") || status.reason() == "USER_PROJECT_DENIED") {
    return text + " Name a project that you may use in GOOGLE_CLOUD_QUOTA_PROJECT or " +
           "ClientOptions::quota_project.";
  }
  if (status.reason() == "SERVICE_DISABLED" || contains(status.message(), "has not been used")) {
    return text + " Enable the API: gcloud services enable developerknowledge.googleapis.com";
  }
  if (status.reason() == "API_KEY_SERVICE_BLOCKED") {
    return text + " Add the Developer Knowledge API to the key's API restrictions.";
  }
  return text;
}

/// Google sends a bad key as 400, a rate limit as 403 and a disabled API as 404. Callers who branch
/// on the code should not have to know that.
inline StatusCode telling_code(const Status& status) {
  switch (cause_of(status)) {
    case Cause::Credentials:
      return StatusCode::Unauthenticated;
    case Cause::Permission:
      return StatusCode::PermissionDenied;
    case Cause::RateLimit:
    case Cause::DailyQuota:
      return StatusCode::ResourceExhausted;
    default:
      return status.code();
  }
}

/// Takes out the secret and control characters, bounds the text, and says what to do next.
inline Status explain(const Status& status, const std::string& secret, const std::string& source,
                      Timestamp now) {
  // The secret goes first, so that no cut can leave a part of it.
  const auto clean = [&secret, escaped = url_escape(secret)](std::string& text) {
    text = excerpt(without(without(text, secret), escaped), 1000);
  };
  std::string message = status.message();
  StatusDetails details = status.details();
  clean(message);
  for_each_text(details, clean);
  if (details.origin == Origin::Credentials) return {status.code(), message, std::move(details)};
  return {telling_code(status), message + advice(status, source, now), std::move(details)};
}

}  // namespace devknowledge::detail
