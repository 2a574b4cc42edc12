#pragma once

#include <atomic>

#include "devknowledge/detail/platform/process.hpp"

namespace devknowledge::detail {

/// Held by each client that has started gRPC. gRPC's threads do not survive fork(), and it starts
/// no new ones while the child still counts its parent's clients, so the child's calls would hang.
class GrpcInUse {
 public:
  GrpcInUse() {
    forks_at_start_ = fork_count();
    ++users_;
  }
  GrpcInUse(const GrpcInUse&) = delete;
  GrpcInUse& operator=(const GrpcInUse&) = delete;
  ~GrpcInUse() { --users_; }

  static bool by_parent_process() { return users_ > 0 && forks_at_start_ != fork_count(); }

 private:
  static inline std::atomic<int> users_ = 0;
  static inline std::atomic<unsigned> forks_at_start_ = 0;
};

}  // namespace devknowledge::detail
