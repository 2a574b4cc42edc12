#pragma once

#include "../corpus/errors.hpp"

namespace devknowledge::testing {

inline constexpr const char* service_host = "developerknowledge.googleapis.com";

using corpus::bad_field;
using corpus::service_error;

}  // namespace devknowledge::testing
