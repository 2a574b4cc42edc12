#pragma once

#include <string>
#include <string_view>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge {

/// One line of JSON in the service's own spelling: camelCase names, and no empty or zero fields.
/// Bytes that are not UTF-8 become U+FFFD.
/// @{
std::string to_json(const Document& document);
std::string to_json(const DocumentChunk& chunk);
std::string to_json(const SearchPage& page);
std::string to_json(const Answer& answer);
/// @}

/// The reverse of to_json(), for the same four types. It accepts all that a reply may hold, and
/// gives INVALID_ARGUMENT for anything else.
template <class Model>
Result<Model> from_json(std::string_view text);

}  // namespace devknowledge
