#include <grpcpp/support/status.h>

#include <string>
#include <string_view>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/grpc.hpp"
#include "messages.hpp"

namespace devknowledge {
namespace {

using detail::contains;

// Empty if the bytes are not such a message: a broken detail must not hide the error itself.
template <class Message>
Message parse_or_empty(const std::string& bytes) {
  Message message;
  if (!message.ParseFromString(bytes)) message.Clear();
  return message;
}

void read_detail(std::string_view type, const std::string& bytes, StatusDetails& details) {
  if (type.ends_with(".ErrorInfo") && details.reason.empty()) {
    const auto info = parse_or_empty<wire::ErrorInfo>(bytes);
    details.reason = info.reason();
    details.domain = info.domain();
    for (const auto& item : info.metadata()) {
      details.metadata.emplace_back(item.first(), item.second());
    }
  } else if (type.ends_with(".RetryInfo")) {
    const auto info = parse_or_empty<wire::RetryInfo>(bytes);
    const Duration delay = detail::duration_of(info.retry_delay());
    if (info.has_retry_delay() && delay >= Duration::zero()) {
      detail::raise_hint(details.retry_after, delay);
    }
  } else if (type.ends_with(".QuotaFailure")) {
    const auto failure = parse_or_empty<wire::QuotaFailure>(bytes);
    for (const auto& v : failure.violations()) {
      details.quota_violations.push_back(
          {v.subject(), v.description(), v.quota_metric(), v.quota_id(), v.quota_value()});
    }
  } else if (type.ends_with(".BadRequest")) {
    const auto violations = parse_or_empty<wire::Pairs>(bytes);
    for (const auto& v : violations.pairs()) {
      details.field_violations.push_back({v.first(), v.second()});
    }
  } else if (type.ends_with(".Help")) {
    const auto links = parse_or_empty<wire::Pairs>(bytes);
    for (const auto& link : links.pairs()) details.help.push_back({link.first(), link.second()});
  } else if (type.ends_with(".ResourceInfo")) {
    details.resource_name = parse_or_empty<wire::Pair>(bytes).second();
  } else if (type.ends_with(".RequestInfo")) {
    details.request_id = parse_or_empty<wire::Pair>(bytes).first();
  } else if (type.ends_with(".LocalizedMessage")) {
    details.localized_message = parse_or_empty<wire::Pair>(bytes).second();
  }
}

// The HTTP status that follows `phrase`; 0 if there is none.
int status_after(std::string_view text, std::string_view phrase) {
  const std::size_t at = text.find(phrase);
  if (at == std::string_view::npos) return 0;
  return static_cast<int>(detail::parse_integer(text.substr(at + phrase.size(), 3)).value_or(0));
}

int proxy_status(std::string_view text) {
  return status_after(text, "proxy returned response code ");
}

StatusCode code_of_failed_connection(std::string_view text) {
  const int proxy = proxy_status(text);
  // An empty list, with no cause, is all that gRPC says of roots that it cannot load.
  const bool lasting = (proxy > 0 && proxy < 500) || contains(text, "ssl handshake failed") ||
                       contains(text, "peer certificate") ||
                       detail::is_one_of(text, {"empty address list", "empty address list: "});
  return lasting ? StatusCode::FailedPrecondition : StatusCode::Unavailable;
}

// gRPC marks the errors that it makes itself by nothing but their wording. An UNAVAILABLE in other
// words counts as a broken connection, after which the request may have run.
Status status_without_details(StatusCode code, const std::string& message) {
  const std::string text = detail::lower(message);
  if (code == StatusCode::ResourceExhausted && !text.starts_with("server:") &&
      (contains(message, "Received message larger than max") ||
       contains(text, "metadata size exceeds"))) {
    const std::string problem = "is over the size limit: " + message + '.';
    return contains(text, "metadata") ? detail::reply_over_limit(problem)
                                      : detail::reply_too_large(problem);
  }
  if (code == StatusCode::Unavailable) {
    for (const char* start : {"failed to connect to all addresses", "dns resolution failed",
                              "errors resolving", "empty address list"}) {
      if (!text.starts_with(start)) continue;
      return {code_of_failed_connection(text),
              message,
              {.origin = Origin::Connection, .http_status = proxy_status(text)}};
    }
  }
  if (text.starts_with("received rst_stream")) {
    return {StatusCode::Unavailable, message, {.origin = Origin::Network}};
  }
  if (const int http = status_after(text, "received http2 header with status: ")) {
    return {code, message, {.origin = Origin::Gateway, .http_status = http}};
  }
  const bool ambiguous = code == StatusCode::Unavailable || code == StatusCode::DeadlineExceeded ||
                         code == StatusCode::Cancelled;
  return {code, message, {.origin = ambiguous ? Origin::Network : Origin::Service}};
}

}  // namespace

Status to_status(const ::grpc::Status& status) {
  if (status.ok()) return {};
  const StatusCode code = code_from_grpc(status.error_code());
  std::string message = status.error_message();
  if (message.empty()) message = "The call ended with " + std::string(to_string(code)) + '.';
  if (status.error_details().empty()) return status_without_details(code, message);
  StatusDetails details{.origin = Origin::Service};
  const auto error = parse_or_empty<wire::Error>(status.error_details());
  for (const auto& item : error.details()) read_detail(item.type_url(), item.value(), details);
  return {code, std::move(message), std::move(details)};
}

}  // namespace devknowledge
