#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "devknowledge/query.hpp"

namespace devknowledge::detail {

/// A result on its way to a caller. One that the cache keeps is shared with the cache until the
/// caller takes it, so that results which wait for their turn need no memory of their own.
class HeldResult {
 public:
  HeldResult(Result<Reply> result) : own_(std::move(result)) {}
  HeldResult(Status error) : own_(std::move(error)) {}
  explicit HeldResult(std::shared_ptr<const Result<Reply>> result) : shared_(std::move(result)) {}

  const Result<Reply>& peek() const { return own_ ? *own_ : *shared_; }

  /// Gives the result up. Nothing is held afterwards.
  Result<Reply> take() {
    if (own_) return std::move(*own_);
    const auto shared = std::move(shared_);
    return *shared;
  }

 private:
  // Exactly one of them is set.
  std::optional<Result<Reply>> own_;
  std::shared_ptr<const Result<Reply>> shared_;
};

}  // namespace devknowledge::detail
