#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "devknowledge/detail/base/result_age.hpp"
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

  /// Gives the result up, as the type that was asked for. Nothing is held afterwards.
  template <class T>
  Result<T> take() {
    if (own_) return unpack<T>(*own_);
    const auto shared = std::move(shared_);
    return unpack<T>(*shared);
  }

 private:
  // It moves the value, or copies it if `reply` is const.
  template <class T, class ReplyResult>
  static Result<T> unpack(ReplyResult& reply) {
    if (!reply) return reply.status();
    Result<T> result = std::move(value_in<T>(*reply));
    ResultAge::inherit(result, reply);
    return result;
  }

  template <class T>
  static auto& value_in(auto& reply) {
    if constexpr (std::is_same_v<T, Document>) {
      return std::get<std::vector<Document>>(reply).front();
    } else {
      return std::get<T>(reply);
    }
  }

  // Only one of them is set.
  std::optional<Result<Reply>> own_;
  std::shared_ptr<const Result<Reply>> shared_;
};

}  // namespace devknowledge::detail
