#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/status_code.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

/// Where an error arose.
enum class Origin {
  Client,       ///< In this process: bad input or settings, a cancellation, the client's own quota.
  Credentials,  ///< While finding credentials or getting a token. The service was not called.
  Connection,   ///< While connecting. The service was not called.
  Network,      ///< On the way, after the request may have been sent.
  Gateway,      ///< An HTTP error without the service's error body, such as an HTML page.
  Service,      ///< The service's own error.
  Tool,         ///< An MCP tool error. It carries only prose, from which the code is inferred.
  Reply,        ///< A success that could not be understood.
  ReplyLimit,   ///< A reply over the client's limits of size or depth.
};
constexpr std::string_view to_string(Origin value) {
  return detail::enum_name(value, {"Client", "Credentials", "Connection", "Network", "Gateway",
                                   "Service", "Tool", "Reply", "ReplyLimit"});
}

/// Why retrying stopped.
enum class StopReason {
  None,           ///< No attempt was made.
  Permanent,      ///< Trying again would not help.
  AttemptsSpent,  ///< The retry policy gave up.
  Deadline,       ///< The caller's timeout ran out, or would have during the next wait.
  Cancelled,      ///< The caller asked to stop, or dropped the client.
  DailyQuota,     ///< The day's quota is spent.
};
constexpr std::string_view to_string(StopReason value) {
  return detail::enum_name(
      value, {"None", "Permanent", "AttemptsSpent", "Deadline", "Cancelled", "DailyQuota"});
}

/// One entry of google.rpc.QuotaFailure.
struct QuotaViolation {
  std::string subject{};
  std::string description{};
  std::string metric{};
  std::string id{};
  std::int64_t limit = 0;
};

/// One entry of google.rpc.BadRequest.
struct FieldViolation {
  std::string field{};
  std::string description{};
};

/// One entry of google.rpc.Help.
struct HelpLink {
  std::string description{};
  std::string url{};
};

/// All that is known about an error beside its code and message.
struct StatusDetails {
  Origin origin = Origin::Client;
  int http_status = 0;   ///< 0 if there was no HTTP reply.
  std::string reason{};  ///< From google.rpc.ErrorInfo, as are `domain` and `metadata`.
  std::string domain{};
  std::vector<std::pair<std::string, std::string>> metadata{};
  std::vector<QuotaViolation> quota_violations{};
  std::vector<FieldViolation> field_violations{};
  std::vector<HelpLink> help{};
  std::string resource_name{};            ///< From google.rpc.ResourceInfo.
  std::string request_id{};               ///< From google.rpc.RequestInfo.
  std::string localized_message{};        ///< From google.rpc.LocalizedMessage.
  std::optional<Duration> retry_after{};  ///< The least wait before another try can succeed.
  int attempts = 0;
  StopReason stop_reason = StopReason::None;
  /// The server's own words, without those that quote the request and without this library's
  /// advice. If it is not set, they are the message of an error whose origin is not Client.
  std::optional<std::string> server_text{};
  /// The sentence of the message, if any, that names C++ options; see Status::user_message().
  std::string code_advice{};
  /// The client has found that no request passes, whatever it asks for.
  bool service_down = false;
  bool shortened = false;  ///< The server's message was too long, and has been cut.
};

namespace detail {
struct AsReceived;
}

/// Success, or an error with its details. Immutable and cheap to copy. It holds no credential.
class [[nodiscard]] Status {
 public:
  /// Success.
  Status() = default;
  /// An error.
  Status(StatusCode code, std::string message) : Status(code, std::move(message), {}) {}
  /// An error with details.
  Status(StatusCode code, std::string message, StatusDetails details)
      : state_(std::make_shared<const State>(State{code, std::move(message), std::move(details)})) {
  }

  bool ok() const { return code() == StatusCode::Ok; }
  StatusCode code() const { return state_ ? state_->code : StatusCode::Ok; }
  /// What went wrong and, where that is known, what to do next. For people, not for branching.
  const std::string& message() const { return state().message; }
  /// The message for the user of a program, who cannot act on advice about C++ options.
  std::string user_message() const {
    std::string text = message();
    const std::string& advice = details().code_advice;
    const std::size_t at = advice.empty() ? std::string::npos : text.rfind(' ' + advice);
    if (at != std::string::npos) text.erase(at, advice.size() + 1);
    return text;
  }
  const StatusDetails& details() const { return state().details; }

  /// The commonest details, by name.
  /// @{
  int http_status() const { return details().http_status; }
  const std::string& reason() const { return details().reason; }
  std::optional<Duration> retry_after() const { return details().retry_after; }
  int attempts() const { return details().attempts; }
  StopReason stop_reason() const { return details().stop_reason; }
  /// @}

  /// The ErrorInfo metadata under `key`; empty if there is none.
  std::string_view metadata(std::string_view key) const {
    for (const auto& [name, value] : details().metadata) {
      if (name == key) return value;
    }
    return {};
  }

  /// "OK", or the code's name and the message.
  std::string to_string() const {
    return ok() ? "OK" : std::string(devknowledge::to_string(code())) + ": " + message();
  }

 private:
  friend struct detail::AsReceived;

  struct State {
    StatusCode code = StatusCode::Ok;
    std::string message;
    StatusDetails details;
    std::shared_ptr<const State> as_received{};
  };

  const State& state() const {
    static const State success;
    return state_ ? *state_ : success;
  }

  std::shared_ptr<const State> state_;
};

namespace detail {

inline Status invalid(std::string message) {
  return {StatusCode::InvalidArgument, std::move(message)};
}

/// Adds a sentence that only a programmer can act on.
inline Status with_code_advice(const Status& status, const std::string& advice) {
  StatusDetails details = status.details();
  details.code_advice = advice;
  return {status.code(), as_sentence(status.message()) + ' ' + advice, std::move(details)};
}

/// The only prose from which a cause may be inferred.
inline std::string_view server_text(const Status& status) {
  const StatusDetails& details = status.details();
  if (details.server_text) return *details.server_text;
  return details.origin == Origin::Client ? std::string_view() : status.message();
}

}  // namespace detail

/// Prints Status::to_string().
template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             const Status& status) {
  return out << status.to_string();
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
