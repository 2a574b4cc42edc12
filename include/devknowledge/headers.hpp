#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <string>
#include <utility>
#include <vector>

namespace devknowledge {

/// HTTP headers or gRPC metadata. Names are in lower case, unless a function takes any case.
using Headers = std::vector<std::pair<std::string, std::string>>;

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
