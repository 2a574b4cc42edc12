#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/detail/base/text.hpp"

namespace devknowledge {

/// A length of time.
using Duration = std::chrono::nanoseconds;
/// A point on the monotonic clock, for deadlines and waits.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;
/// A point in calendar time, UTC. It spans the years 1678 to 2261.
using Timestamp = std::chrono::sys_time<Duration>;

namespace detail {

inline constexpr Duration forever = (Duration::max)();
inline constexpr Instant never = (Instant::max)();

/// Converts any duration without overflow.
template <class Rep, class Period>
constexpr Duration saturate(std::chrono::duration<Rep, Period> duration) {
  constexpr std::chrono::duration<double> limit(9.2e9);
  const std::chrono::duration<double> seconds = duration;
  if (!(seconds < limit)) return forever;
  if (seconds < -limit) return -forever;
  return std::chrono::duration_cast<Duration>(duration);
}

/// `start + wait` without overflow. A negative wait counts as none.
constexpr Instant after(Instant start, Duration wait) {
  if (wait <= Duration::zero()) return start;
  return start > never - wait ? never : start + wait;
}

/// Removes ".123" from the front of `text` and returns its value in time.
constexpr Duration take_fraction(std::string_view& text) {
  if (text.size() < 2 || text[0] != '.' || !is_digit(text[1])) return {};
  Duration fraction{};
  text.remove_prefix(1);
  for (Duration unit = std::chrono::milliseconds(100); !text.empty() && is_digit(text[0]);
       unit /= 10) {
    fraction += unit * (text[0] - '0');
    text.remove_prefix(1);
  }
  return fraction;
}

/// A count of seconds that is not negative, such as "20" or "1.5".
inline std::optional<Duration> parse_seconds(std::string_view text) {
  if (text.empty() || !is_digit(text[0])) return std::nullopt;
  double whole = 0;
  for (; !text.empty() && is_digit(text[0]); text.remove_prefix(1)) {
    whole = whole * 10 + (text[0] - '0');
  }
  const Duration fraction = take_fraction(text);
  if (!text.empty()) return std::nullopt;
  return whole < 9e9 ? std::chrono::seconds(static_cast<std::int64_t>(whole)) + fraction : forever;
}

/// Whether `text` follows `pattern`, in which 0 stands for any digit.
constexpr bool has_layout(std::string_view text, std::string_view pattern) {
  if (text.size() != pattern.size()) return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (pattern[i] == '0' ? !is_digit(text[i]) : to_lower(text[i]) != pattern[i]) return false;
  }
  return true;
}

/// "250 ms" or "61.5 s", for messages.
inline std::string describe(Duration duration) {
  const auto milliseconds = std::chrono::duration_cast<std::chrono::milliseconds>(duration).count();
  if (milliseconds < 1000) return std::to_string(milliseconds) + " ms";
  const auto tenths = milliseconds / 100 % 10;
  return std::to_string(milliseconds / 1000) + (tenths ? '.' + std::to_string(tenths) : "") + " s";
}

}  // namespace detail

/// Reads an RFC 3339 time with any offset. A time outside Timestamp's span becomes its nearest end.
inline std::optional<Timestamp> parse_timestamp(std::string_view text) {
  using namespace std::chrono;
  if (!detail::has_layout(text.substr(0, 19), "0000-00-00t00:00:00")) return std::nullopt;
  const auto two = [&text](std::size_t at) { return (text[at] - '0') * 10 + text[at + 1] - '0'; };
  const year_month_day date = year(two(0) * 100 + two(2)) / two(5) / two(8);
  if (!date.ok() || two(11) > 23 || two(14) > 59 || two(17) > 60) return std::nullopt;
  sys_seconds time = sys_days(date) + hours(two(11)) + minutes(two(14)) + seconds(two(17));
  text.remove_prefix(19);
  const Duration fraction = detail::take_fraction(text);
  if (detail::has_layout(text, "+00:00") || detail::has_layout(text, "-00:00")) {
    if (two(1) > 23 || two(4) > 59) return std::nullopt;
    time -= (hours(two(1)) + minutes(two(4))) * (text[0] == '-' ? -1 : 1);
  } else if (!detail::has_layout(text, "z")) {
    return std::nullopt;
  }
  constexpr sys_seconds first = sys_days(year(1678) / 1 / 1);
  constexpr sys_seconds end = sys_days(year(2262) / 1 / 1);
  if (time < first) return first;
  if (time >= end) return end - Duration(1);
  return time + fraction;
}

/// Writes RFC 3339 as the service does: in UTC, with 0, 3, 6 or 9 digits of fraction.
inline std::string format_timestamp(Timestamp time) {
  using namespace std::chrono;
  const sys_seconds whole = floor<seconds>(time);
  const sys_days day = floor<days>(whole);
  const year_month_day date(day);
  const auto second = static_cast<int>((whole - day).count());
  constexpr int billion = 1'000'000'000;
  const auto nanos =
      static_cast<int>((time.time_since_epoch().count() % billion + billion) % billion);
  std::array<char, 64> buffer{};
  std::snprintf(buffer.data(), buffer.size(), "%04d-%02u-%02uT%02d:%02d:%02d.%09d",
                static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
                static_cast<unsigned>(date.day()), second / 3600, second / 60 % 60, second % 60,
                nanos);
  std::string text = buffer.data();
  while (text.ends_with("000")) text.resize(text.size() - 3);
  text.resize(text.find_last_not_of('.') + 1);
  return text + 'Z';
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
