#pragma once

#include <string>
#include <utility>

#include "devknowledge/status.hpp"

namespace devknowledge::corpus {

/// An error as a transport reports one of the service's own.
inline Status service_error(StatusCode code, std::string message, StatusDetails details = {}) {
  if (details.origin == Origin::Client) details.origin = Origin::Service;
  if (details.origin == Origin::Service && details.http_status == 0) {
    details.http_status = to_http_status(code);
  }
  return {code, std::move(message), std::move(details)};
}

inline Status bad_field(const std::string& field, const std::string& problem) {
  return service_error(StatusCode::InvalidArgument, problem,
                       {.field_violations = {{field, problem}}});
}

}  // namespace devknowledge::corpus
