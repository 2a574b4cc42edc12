#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>

#include "devknowledge/query.hpp"
#include "devknowledge/quota.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {

/// What the status line shows. It takes the time as an argument, and draws nothing itself.
class ProgressLine {
 public:
  /// A job of `total` pages begins.
  void start(std::size_t total, std::optional<QuotaLimits> quota, Instant now) {
    total_ = total;
    quota_ = quota;
    start_ = now;
  }

  void set_total(std::size_t total) { total_ = total; }
  void set_done(std::size_t done) { done_ = done; }

  /// Nothing will be sent for a while. `why` goes before the time, as in "retrying in".
  void wait(std::string why, Duration duration, Instant now) {
    if (now + duration <= wait_end_) return;
    waited_ += now + duration - std::max(now, wait_end_);
    wait_end_ = now + duration;
    why_ = std::move(why);
  }

  /// What keeps the attempts from passing. It is shown until it is set to nothing.
  void set_trouble(std::string trouble) { trouble_ = std::move(trouble); }

  /// ASCII, and empty when there is nothing to tell.
  std::string text(Instant now) const {
    const Duration waiting = std::max(wait_end_ - now, Duration::zero());
    std::string wait_text = waiting > Duration::zero() ? why_ + ' ' + time_span(waiting) : "";
    if (!trouble_.empty()) {
      wait_text = trouble_ + ", " + (wait_text.empty() ? "trying again" : wait_text);
    }
    if (total_ < 2) return wait_text;
    constexpr std::size_t width = 20;
    const std::size_t filled = done_ * width / total_;
    std::string line = '[' + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
                       std::to_string(done_) + '/' + std::to_string(total_);
    if (done_ > 0 && done_ < total_) line += ", " + time_span(time_left(waiting, now)) + " left";
    return wait_text.empty() ? line : line + ", " + wait_text;
  }

 private:
  // A long job is bursts a window apart, so the windows are counted and only the rest is timed.
  Duration time_left(Duration waiting, Instant now) const {
    const Duration worked = std::max(now - start_ - (waited_ - waiting), Duration::zero());
    const auto left = static_cast<Duration::rep>(total_ - done_);
    const Duration unpaced = worked / static_cast<Duration::rep>(done_) * left;
    if (!quota_) return waiting + unpaced;
    const auto per_window = static_cast<std::size_t>(quota_->documents) * max_batch_names;
    const std::size_t spent = waiting > Duration::zero() ? 0 : done_ % per_window;
    const auto windows = static_cast<Duration::rep>((spent + total_ - done_ - 1) / per_window);
    return waiting + std::max(unpaced, windows * quota_->window);
  }

  std::size_t total_ = 0;
  std::size_t done_ = 0;
  std::optional<QuotaLimits> quota_;
  Instant start_{};
  Instant wait_end_{};
  Duration waited_{};  // Up to wait_end_.
  std::string why_;
  std::string trouble_;
};

}  // namespace devknowledge::tool
