#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <string>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/status.hpp"

// What the SQLite and Redis stores have in common.
namespace devknowledge::detail {

/// The version of the stored format, which docs/formats.md describes.
inline constexpr std::int64_t store_format = 1;

/// Stores count in milliseconds. Rounding up keeps a short wait from becoming none.
inline std::int64_t to_milliseconds(Duration duration) {
  return std::max<std::int64_t>(std::chrono::ceil<std::chrono::milliseconds>(duration).count(), 0);
}

inline Duration from_milliseconds(std::int64_t count) {
  return saturate(std::chrono::milliseconds(std::max<std::int64_t>(count, 0)));
}

/// `store` names the store in the error, as "The SQLite store PATH".
inline Status check_format(const std::string& store, std::int64_t format) {
  if (format == store_format) return {};
  return {StatusCode::FailedPrecondition, store + " has format " + std::to_string(format) +
                                              ", and this version of devknowledge reads format " +
                                              std::to_string(store_format) +
                                              ". Upgrade devknowledge, or use another store."};
}

inline Status inherited_store() {
  return {StatusCode::FailedPrecondition,
          "This store was opened before fork(). Open one in the child process."};
}

}  // namespace devknowledge::detail
