#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <string>
#include <string_view>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

/// The reverse of to_json(), for the same four types. It accepts all that a reply may hold, and
/// gives INVALID_ARGUMENT for anything else.
template <class Model>
Result<Model> from_json(std::string_view text);

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
