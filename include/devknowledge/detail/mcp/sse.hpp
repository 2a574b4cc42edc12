#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/time.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::detail {

/// Reads Server-Sent Events as the HTML standard defines them, in time linear in the input. The
/// events do not depend on how the input is split.
class SseParser {
 public:
  /// `max_event_bytes` bounds what is held: the data of one event, and the line being read.
  explicit SseParser(std::size_t max_event_bytes) : max_event_bytes_(max_event_bytes) {}

  /// The data of each event that `bytes` completes. Events without data are left out, as are those
  /// of a type other than "message".
  std::vector<std::string> feed(std::string_view bytes) {
    std::vector<std::string> events;
    // Remembered, or a stream of lone CRs would be searched to its end for every line.
    std::size_t next_lf = bytes.find('\n');
    for (std::size_t at = 0; at < bytes.size() && !overflowed_;) {
      if (std::exchange(after_cr_, false) && bytes[at] == '\n') ++at;
      if (next_lf < at) next_lf = bytes.find('\n', at);
      const std::size_t end =
          (std::min)({bytes.substr(0, next_lf).find('\r', at), next_lf, bytes.size()});
      overflowed_ = data_.size() + line_.size() + (end - at) > max_event_bytes_;
      if (overflowed_) break;
      line_ += bytes.substr(at, end - at);
      if (end == bytes.size()) break;
      end_line(events);
      after_cr_ = bytes[end] == '\r';
      at = end + 1;
    }
    return events;
  }

  std::size_t unfinished_bytes() const { return data_.size() + line_.size(); }

  /// The id of the last whole event that had one.
  const std::string& last_id() const { return last_id_; }
  /// How long the server wants a client to wait before it reconnects.
  std::optional<Duration> retry() const { return retry_; }

  /// Drops an unfinished event, as the next bytes come from a new stream.
  void reconnect() {
    SseParser fresh(max_event_bytes_);
    fresh.id_ = last_id_;
    fresh.last_id_ = last_id_;
    fresh.retry_ = retry_;
    *this = std::move(fresh);
  }

  /// Whether an event has passed the bound. Nothing is read after that.
  bool overflowed() const { return overflowed_; }

 private:
  void end_line(std::vector<std::string>& events) {
    if (std::exchange(first_line_, false)) line_.erase(0, line_.size() - without_bom(line_).size());
    if (line_.empty()) return end_event(events);
    const std::string_view field = std::string_view(line_).substr(0, line_.find(':'));
    std::string_view value = std::string_view(line_).substr(field.size());
    value.remove_prefix(value.starts_with(": ") ? 2 : value.empty() ? 0 : 1);
    if (field == "event") {
      is_message_ = value.empty() || value == "message";
    } else if (field == "id" && !has_control(value) && value.size() <= max_id_bytes) {
      id_ = value;
    } else if (field == "retry" && parse_integer(value) >= 0) {
      retry_ = saturate(std::chrono::milliseconds(parse_integer(value).value_or(0)));
    } else if (field == "data" && std::exchange(has_data_, true)) {
      data_ += '\n';
      data_ += value;
    } else if (field == "data") {
      // Most events are one long line, whose buffer is taken over.
      data_.swap(line_.erase(0, line_.size() - value.size()));
    }
    line_.clear();
  }

  void end_event(std::vector<std::string>& events) {
    if (is_message_ && !data_.empty()) events.push_back(std::exchange(data_, {}));
    if (last_id_ != id_) last_id_ = id_;
    data_.clear();
    has_data_ = false;
    is_message_ = true;
  }

  // An id must fit in a header.
  static constexpr std::size_t max_id_bytes = 1024;

  std::size_t max_event_bytes_;
  std::string id_;
  std::string last_id_;
  std::optional<Duration> retry_;
  std::string line_;
  std::string data_;
  bool has_data_ = false;
  bool is_message_ = true;
  bool first_line_ = true;
  bool after_cr_ = false;
  bool overflowed_ = false;
};

}  // namespace devknowledge::detail
