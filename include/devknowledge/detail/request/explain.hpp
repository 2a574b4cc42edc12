#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/base/quota_time.hpp"
#include "devknowledge/detail/http/quotation.hpp"
#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/detail/quota/advice.hpp"

// Makes a transport's error fit to show.
namespace devknowledge::detail {

template <class Visit>
void for_each_text(StatusDetails& details, Visit visit) {
  for (std::string* text : {&details.reason, &details.domain, &details.resource_name,
                            &details.request_id, &details.localized_message}) {
    visit(*text);
  }
  const auto visit_all = [&visit](auto&... texts) { (visit(texts), ...); };
  for (auto& [key, value] : details.metadata) visit_all(key, value);
  for (QuotaViolation& v : details.quota_violations)
    visit_all(v.subject, v.description, v.metric, v.id);
  for (FieldViolation& v : details.field_violations) visit_all(v.field, v.description);
  for (HelpLink& link : details.help) visit_all(link.description, link.url);
}

/// Keeps the server's own form of an error behind the one that status_from_http() shows. A client
/// that gets it from a transport starts again from that form, as it knows the query and the secret.
struct AsReceived {
  static Status attach(const Status& shown, const Status& received) {
    Status::State state = shown.state();
    state.as_received = received.state_;
    Status both;
    both.state_ = std::make_shared<const Status::State>(std::move(state));
    return both;
  }

  static Status of(Status status) {
    if (auto received = status.state().as_received) status.state_ = std::move(received);
    return status;
  }
};

/// What an error has to be explained against.
struct ErrorContext {
  const Query& query;
  std::string secret;
  std::string credential_source;  ///< Empty without credentials.
  Timestamp now;
};

inline bool lacks_quota_project(const Status& status) {
  return contains(server_text(status), "quota project") || status.reason() == "USER_PROJECT_DENIED";
}

inline std::string quota_advice(const Status& status, Timestamp now) {
  const Cause cause = cause_of(status);
  const std::optional<Duration> wait = retry_hint(status, now);
  if (!wait) return {};
  if (cause == Cause::DailyQuota) return ' ' + daily_quota_advice(*wait, now);
  return cause == Cause::RateLimit ? " The quota returns in " + describe(*wait) + '.' : "";
}

inline std::string permission_advice(const Status& status) {
  if (lacks_quota_project(status)) {
    return " Name a project that you may use in GOOGLE_CLOUD_QUOTA_PROJECT.";
  }
  if (status.reason() == "SERVICE_DISABLED" || contains(server_text(status), "has not been used")) {
    return " Enable the API: gcloud services enable developerknowledge.googleapis.com";
  }
  if (status.reason() == "API_KEY_SERVICE_BLOCKED") {
    return " Add the Developer Knowledge API to the key's API restrictions.";
  }
  return {};
}

/// What to do next, with a space before it; empty if there is nothing to say.
inline std::string advice(const Status& status, const ErrorContext& context) {
  const Cause cause = cause_of(status);
  const bool anonymous = context.credential_source.empty();
  if (cause == Cause::RateLimit || cause == Cause::DailyQuota) {
    return quota_advice(status, context.now) + (anonymous ? ' ' + std::string(key_advice) : "");
  }
  if (cause != Cause::Credentials && cause != Cause::Permission) return {};
  if (anonymous) return " No credential was sent. Set DEVELOPERKNOWLEDGE_API_KEY to an API key.";
  return " The credential came from " + context.credential_source + '.' +
         (cause == Cause::Credentials ? " Check that it is whole and still valid."
                                      : permission_advice(status));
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

/// Takes out the secret and control characters, and bounds the text.
inline Status cleaned(const Status& status, const ErrorContext& context) {
  constexpr std::size_t max_text_bytes = 1000;
  // The secret goes first, so that no cut can leave a part of it.
  const auto clean = [&context](std::string& text) {
    text = excerpt(redacted(text, context.secret), max_text_bytes);
  };
  std::string message = status.message();
  StatusDetails details = status.details();
  details.server_text = without_quotations(std::string(server_text(status).substr(0, 65536)),
                                           user_texts(context.query));
  details.shortened = message.size() > max_text_bytes;
  clean(message);
  clean(*details.server_text);
  for_each_text(details, clean);
  return {status.code(), std::move(message), std::move(details)};
}

/// The error with its telling code, and with `next` after its message.
inline Status advised(const Status& status, const std::string& next) {
  return {telling_code(status),
          next.empty() ? status.message() : as_sentence(status.message()) + next, status.details()};
}

/// Makes the error safe to show, and says what to do next.
inline Status explain(const Status& raw, const ErrorContext& context) {
  Status status = cleaned(AsReceived::of(raw), context);
  if (status.details().origin == Origin::Credentials) return status;
  Status explained = advised(status, advice(status, context));
  if (!lacks_quota_project(status)) return explained;
  return with_code_advice(explained, "ClientOptions::quota_project does the same.");
}

}  // namespace devknowledge::detail
