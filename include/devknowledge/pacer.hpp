#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <memory>

#include "devknowledge/quota.hpp"

namespace devknowledge {

namespace detail {
class Engine;
class QuotaLedger;
}  // namespace detail

/// Keeps requests inside a project's quota: no window ever holds more attempts than its limit,
/// while a burst that fits goes at once. Give one to several clients, through ClientOptions::pacer,
/// if they use the same project and the same clock. Thread-safe.
class Pacer {
 public:
  /// A limit under 1 counts as 1.
  explicit Pacer(const QuotaLimits& limits = {});

 private:
  friend class detail::Engine;
  std::shared_ptr<detail::QuotaLedger> ledger_;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
