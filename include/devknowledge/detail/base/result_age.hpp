#pragma once

#include "devknowledge/result.hpp"

namespace devknowledge::detail {

/// Sets what Result::stale() and Result::age() return.
struct ResultAge {
  template <class T>
  static void set(Result<T>& result, Duration age, bool stale) {
    result.age_ = age;
    result.stale_ = stale;
  }

  /// Makes `whole` as stale and as old as a `part` that it was made from.
  template <class T, class U>
  static void inherit(Result<T>& whole, const Result<U>& part) {
    whole.inherit_age(part);
  }
};

}  // namespace devknowledge::detail
