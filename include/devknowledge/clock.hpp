#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>

#include "devknowledge/time.hpp"

namespace devknowledge {

/// The source of time. This base class is the real clock; tests use testing::FakeClock.
/// All members are thread-safe.
class Clock {
 public:
  /// A thread that waits on the clock.
  class Sleeper {
   public:
    /// Ends the current or the next wait. Must not call the clock.
    virtual void wake() = 0;

   protected:
    ~Sleeper() = default;
  };

  virtual ~Clock() = default;

  /// Monotonic time.
  virtual Instant now() const { return std::chrono::steady_clock::now(); }
  /// Calendar time.
  virtual Timestamp wall_time() const { return std::chrono::system_clock::now(); }

  /// The sleeper has nothing to do before `until`. Returns how long it should really block.
  virtual Duration idle(Sleeper& /*sleeper*/, Instant until) { return until - now(); }
  /// The sleeper has work, so simulated time must stand still.
  virtual void busy(Sleeper& /*sleeper*/) {}
  /// The sleeper is about to be destroyed.
  virtual void forget(Sleeper& /*sleeper*/) {}
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
