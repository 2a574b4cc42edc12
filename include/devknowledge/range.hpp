#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <functional>
#include <iterator>
#include <optional>
#include <utility>

#include "devknowledge/result.hpp"

namespace devknowledge {

/// A lazy, single-pass range of results, for one thread. Nothing is fetched before begin(), and
/// advancing may block. The call's timeout runs from begin(). It keeps its client alive.
template <class T>
class [[nodiscard]] Range {
 public:
  /// An input iterator. A result may be moved from.
  class iterator {
   public:
    using value_type = Result<T>;
    using difference_type = std::ptrdiff_t;

    iterator() = default;

    Result<T>& operator*() const { return *range_->current_; }
    Result<T>* operator->() const { return &**this; }
    iterator& operator++() {
      range_->current_ = range_->next_();
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return !range_->current_; }

   private:
    friend class Range;
    explicit iterator(Range& range) : range_(&range) {}

    Range* range_ = nullptr;
  };

  /// `next` gives each result in turn, and then nothing.
  explicit Range(std::function<std::optional<Result<T>>()> next) : next_(std::move(next)) {}
  Range(Range&&) noexcept = default;
  Range& operator=(Range&&) noexcept = default;

  /// The first result that has not been passed yet.
  iterator begin() {
    if (!current_) current_ = next_();
    return iterator(*this);
  }
  std::default_sentinel_t end() const { return {}; }

 private:
  std::function<std::optional<Result<T>>()> next_;
  std::optional<Result<T>> current_;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
