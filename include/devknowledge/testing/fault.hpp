#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <utility>

#include "devknowledge/detail/base/enum_names.hpp"
#include "devknowledge/runtime.hpp"
#include "devknowledge/status.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge::testing {

/// What goes wrong with one request to a FakeService. The request still spends its quota.
/// `Fault()` lets a request through untouched.
struct Fault {
  /// What the service does with the request; None only waits.
  enum class Kind { None, Error, Stall, Drop, CutOff, Raw };

  Kind kind = Kind::None;
  Duration wait{};          ///< Added to the service's latency.
  Status status{};          ///< For Error.
  HttpResponse response{};  ///< For Raw.

  /// The service answers with this error and its details.
  /// @{
  static Fault error(Status error) { return {.kind = Kind::Error, .status = std::move(error)}; }
  static Fault error(StatusCode code) { return error(Status(code, "A scripted fault.")); }
  /// @}
  /// The service refuses the request for its rate limit, and asks for this wait.
  static Fault rate_limit(Duration wait) {
    return error({StatusCode::ResourceExhausted,
                  "The quota per minute is spent.",
                  {.reason = "RATE_LIMIT_EXCEEDED",
                   .domain = "googleapis.com",
                   .metadata = {{"quota_unit", "1/min/{project}"}},
                   .retry_after = wait}});
  }
  /// The service refuses the request because the day's quota is spent.
  static Fault daily_quota() {
    return error({StatusCode::ResourceExhausted,
                  "The quota per day is spent.",
                  {.reason = "RATE_LIMIT_EXCEEDED",
                   .domain = "googleapis.com",
                   .metadata = {{"quota_unit", "1/d/{project}"}}}});
  }
  /// The usual reply comes late.
  static Fault delay(Duration duration) { return {.wait = duration}; }
  /// No reply ever comes.
  static Fault stall() { return {.kind = Kind::Stall}; }
  /// The connection closes without a reply.
  static Fault drop() { return {.kind = Kind::Drop}; }
  /// The connection closes half-way through the body of the usual reply.
  static Fault cut_off() { return {.kind = Kind::CutOff}; }
  /// This HTTP reply is sent as it is. In process, it is read as a REST reply.
  static Fault raw(HttpResponse reply) { return {.kind = Kind::Raw, .response = std::move(reply)}; }

  /// The same fault, after a wait.
  Fault after(Duration duration) const { return {kind, duration, status, response}; }
};

constexpr std::string_view to_string(Fault::Kind value) {
  return detail::enum_name(value, {"None", "Error", "Stall", "Drop", "CutOff", "Raw"});
}
using devknowledge::operator<<;

}  // namespace devknowledge::testing

#include "devknowledge/detail/base/end_header.hpp"
