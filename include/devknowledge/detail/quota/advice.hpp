#pragma once

#include <chrono>
#include <string>

#include "devknowledge/time.hpp"

// What an error tells a caller whose quota is spent.
namespace devknowledge::detail {

inline std::string daily_quota_advice(Duration wait, Timestamp now) {
  return "The daily quota returns at " +
         format_timestamp(std::chrono::round<std::chrono::seconds>(now + wait)) +
         ", midnight Pacific time.";
}

inline constexpr const char* key_advice =
    "Without credentials, calls share the limits of their IP address. An API key in "
    "DEVELOPERKNOWLEDGE_API_KEY gives a quota of one's own.";

}  // namespace devknowledge::detail
