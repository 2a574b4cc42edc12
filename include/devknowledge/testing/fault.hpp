#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <utility>

#include "devknowledge/runtime.hpp"
#include "devknowledge/status.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge::testing {

/// What goes wrong with one request to a FakeService. The request still spends its quota.
/// `Fault()` lets a request through untouched.
struct Fault {
  /// One for each function below; None only waits.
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

}  // namespace devknowledge::testing

#include "devknowledge/detail/base/end_header.hpp"
