#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

#include "devknowledge/detail/base/enum_names.hpp"

namespace devknowledge {

/// The canonical error codes, with gRPC's numbers.
enum class StatusCode {
  Ok = 0,
  Cancelled = 1,
  Unknown = 2,
  InvalidArgument = 3,
  DeadlineExceeded = 4,
  NotFound = 5,
  AlreadyExists = 6,
  PermissionDenied = 7,
  ResourceExhausted = 8,
  FailedPrecondition = 9,
  Aborted = 10,
  OutOfRange = 11,
  Unimplemented = 12,
  Internal = 13,
  Unavailable = 14,
  DataLoss = 15,
  Unauthenticated = 16,
};

namespace detail {

struct CodeRow {
  std::string_view name;
  int http_status;
};

inline constexpr std::array<CodeRow, 17> code_table{{
    {"OK", 200},
    {"CANCELLED", 499},
    {"UNKNOWN", 500},
    {"INVALID_ARGUMENT", 400},
    {"DEADLINE_EXCEEDED", 504},
    {"NOT_FOUND", 404},
    {"ALREADY_EXISTS", 409},
    {"PERMISSION_DENIED", 403},
    {"RESOURCE_EXHAUSTED", 429},
    {"FAILED_PRECONDITION", 400},
    {"ABORTED", 409},
    {"OUT_OF_RANGE", 400},
    {"UNIMPLEMENTED", 501},
    {"INTERNAL", 500},
    {"UNAVAILABLE", 503},
    {"DATA_LOSS", 500},
    {"UNAUTHENTICATED", 401},
}};

/// The code with this canonical name, such as "NOT_FOUND", if there is one.
constexpr std::optional<StatusCode> code_from_name(std::string_view name) {
  for (std::size_t i = 0; i < code_table.size(); ++i) {
    if (code_table[i].name == name) return static_cast<StatusCode>(i);
  }
  return std::nullopt;
}

}  // namespace detail

/// The code with this gRPC number; Unknown for any other number.
constexpr StatusCode code_from_grpc(int number) {
  return number >= 0 && number <= 16 ? static_cast<StatusCode>(number) : StatusCode::Unknown;
}

/// The canonical name, such as "NOT_FOUND".
constexpr std::string_view to_string(StatusCode code) {
  return detail::code_table[static_cast<std::size_t>(code_from_grpc(static_cast<int>(code)))].name;
}

/// The HTTP status that Google sends with this code.
constexpr int to_http_status(StatusCode code) {
  const auto row = static_cast<std::size_t>(code_from_grpc(static_cast<int>(code)));
  return detail::code_table[row].http_status;
}

/// The likeliest code for an HTTP status. Several codes share one, so prefer the body's `status`.
constexpr StatusCode code_from_http(int status) {
  if (status >= 200 && status < 300) return StatusCode::Ok;
  switch (status) {
    case 400:
    case 413:
    case 414:
    case 431:
      return StatusCode::InvalidArgument;
    case 401:
      return StatusCode::Unauthenticated;
    case 403:
      return StatusCode::PermissionDenied;
    case 404:
    case 410:
      return StatusCode::NotFound;
    case 405:
    case 501:
      return StatusCode::Unimplemented;
    case 408:
    case 504:
      return StatusCode::DeadlineExceeded;
    case 409:
      return StatusCode::Aborted;
    case 416:
      return StatusCode::OutOfRange;
    case 429:
      return StatusCode::ResourceExhausted;
    case 499:
      return StatusCode::Cancelled;
    case 502:
    case 503:
      return StatusCode::Unavailable;
    default:
      if (status >= 300 && status < 500) return StatusCode::FailedPrecondition;
      return status >= 500 && status < 600 ? StatusCode::Internal : StatusCode::Unknown;
  }
}

/// The code for a libcurl `CURLcode`. The numbers are part of libcurl's ABI.
constexpr StatusCode code_from_curl(int curl_code) {
  switch (curl_code) {
    case 0:
      return StatusCode::Ok;
    case 5:   // COULDNT_RESOLVE_PROXY
    case 6:   // COULDNT_RESOLVE_HOST
    case 7:   // COULDNT_CONNECT
    case 16:  // HTTP2
    case 18:  // PARTIAL_FILE
    case 35:  // SSL_CONNECT_ERROR
    case 52:  // GOT_NOTHING
    case 55:  // SEND_ERROR
    case 56:  // RECV_ERROR
    case 65:  // SEND_FAIL_REWIND
    case 92:  // HTTP2_STREAM
    case 95:  // HTTP3
    case 96:  // QUIC_CONNECT_ERROR
      return StatusCode::Unavailable;
    case 28:  // OPERATION_TIMEDOUT
      return StatusCode::DeadlineExceeded;
    case 42:  // ABORTED_BY_CALLBACK
      return StatusCode::Cancelled;
    case 3:  // URL_MALFORMAT
      return StatusCode::InvalidArgument;
    case 63:  // FILESIZE_EXCEEDED
      return StatusCode::OutOfRange;
    case 1:   // UNSUPPORTED_PROTOCOL
    case 4:   // NOT_BUILT_IN
    case 58:  // SSL_CERTPROBLEM
    case 59:  // SSL_CIPHER
    case 60:  // PEER_FAILED_VERIFICATION
    case 77:  // SSL_CACERT_BADFILE
    case 83:  // SSL_ISSUER_ERROR
    case 97:  // PROXY
      return StatusCode::FailedPrecondition;
    default:
      return StatusCode::Internal;
  }
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
