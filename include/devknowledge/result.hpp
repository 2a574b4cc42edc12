#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "devknowledge/status.hpp"

namespace devknowledge {

/// What Result::value() throws.
class StatusError : public std::runtime_error {
 public:
  explicit StatusError(Status status)
      : std::runtime_error(status.to_string()), status_(std::move(status)) {}
  const Status& status() const { return status_; }

 private:
  Status status_;
};

namespace detail {
struct ResultAge;

inline Status as_error(Status status) {
  if (!status.ok()) return status;
  return {StatusCode::Internal, "A result has no value and no error."};
}
}  // namespace detail

/// A value, or the Status that says why there is none.
template <class T>
class [[nodiscard]] Result {
 public:
  /// A failure with UNKNOWN. Asio's co_spawn and the like make one where they have no result.
  explicit Result() : status_(StatusCode::Unknown, "This result was never set.") {}
  /// A success, from anything that converts to T.
  template <class U = T>
  Result(U&& value)  // NOLINT(bugprone-forwarding-reference-overload): constrained below
      requires(!std::is_same_v<std::remove_cvref_t<U>, Result> &&
               !std::is_same_v<std::remove_cvref_t<U>, Status> && std::is_convertible_v<U, T>)
      : value_(std::in_place, std::forward<U>(value)) {}
  /// A failure. An OK status is a mistake, and becomes INTERNAL.
  Result(Status status) : status_(detail::as_error(std::move(status))) {}

  bool ok() const { return value_.has_value(); }
  explicit operator bool() const { return ok(); }
  const Status& status() const { return status_; }

  /// The value. Throws StatusError if there is none; aborts where exceptions are off.
  /// @{
  T& value() & {
    require();
    return *value_;
  }
  const T& value() const& {
    require();
    return *value_;
  }
  T value() && { return std::move(value()); }
  /// @}

  /// The value, unchecked.
  /// @{
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T operator*() && { return std::move(*value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  /// @}

  /// The value, or `fallback` if there is none.
  /// @{
  template <class U = T>
  T value_or(U&& fallback) const& {
    return value_.value_or(std::forward<U>(fallback));
  }
  template <class U = T>
  T value_or(U&& fallback) && {
    return std::move(value_).value_or(std::forward<U>(fallback));
  }
  /// @}

  /// What `next` returns for the value, or else this error. `next` returns a Result or a Status.
  /// The new Result is at least as stale() and as old as this one.
  /// @{
  template <class F>
  auto and_then(F&& next) & {
    return chain(*this, std::forward<F>(next));
  }
  template <class F>
  auto and_then(F&& next) const& {
    return chain(*this, std::forward<F>(next));
  }
  template <class F>
  auto and_then(F&& next) && {
    return chain(std::move(*this), std::forward<F>(next));
  }
  /// @}

  /// A Result of what `convert` returns for the value, or else of this error, as stale() and as old
  /// as this one. If `convert` returns nothing, it is a Status.
  /// @{
  template <class F>
  auto transform(F&& convert) & {
    return map(*this, std::forward<F>(convert));
  }
  template <class F>
  auto transform(F&& convert) const& {
    return map(*this, std::forward<F>(convert));
  }
  template <class F>
  auto transform(F&& convert) && {
    return map(std::move(*this), std::forward<F>(convert));
  }
  /// @}

  /// Whether this is an expired copy. See CacheOptions::serve_stale_for and CacheMode::Offline.
  bool stale() const { return stale_; }
  /// How long ago a stale() or offline copy was fetched. Zero for any other result.
  Duration age() const { return age_; }

 private:
  template <class>
  friend class Result;
  friend struct detail::ResultAge;

  template <class Self, class F>
  static auto chain(Self&& self, F&& next) {
    using Value = decltype(*std::forward<Self>(self).value_);
    using Next = std::remove_cvref_t<std::invoke_result_t<F, Value>>;
    Next result = self.ok() ? Next(std::invoke(std::forward<F>(next), static_cast<Value>(*self)))
                            : Next(self.status_);
    if constexpr (!std::is_same_v<Next, Status>) result.inherit_age(self);
    return result;
  }

  template <class Self, class F>
  static auto map(Self&& self, F&& convert) {
    using Value = decltype(*std::forward<Self>(self).value_);
    using Converted = std::remove_cvref_t<std::invoke_result_t<F, Value>>;
    return chain(std::forward<Self>(self), [&convert](Value value) {
      if constexpr (std::is_void_v<Converted>) {
        std::invoke(std::forward<F>(convert), std::forward<Value>(value));
        return Status();
      } else {
        return Result<Converted>(std::invoke(std::forward<F>(convert), std::forward<Value>(value)));
      }
    });
  }

  template <class U>
  void inherit_age(const Result<U>& part) {
    stale_ = stale_ || part.stale();
    if (part.age() > age_) age_ = part.age();
  }

  void require() const {
    if (ok()) return;
#if defined(__cpp_exceptions)
    throw StatusError(status_);
#else
    std::fprintf(stderr, "%s\n", status_.to_string().c_str());
    std::abort();
#endif
  }

  std::optional<T> value_;
  Status status_;
  Duration age_{};
  bool stale_ = false;
};

/// Prints the value or the error, if a T can be printed.
template <class Traits, class T>
auto operator<<(std::basic_ostream<char, Traits>& out, const Result<T>& result)
    -> decltype(out << *result) {
  return result ? out << *result : out << result.status();
}

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
