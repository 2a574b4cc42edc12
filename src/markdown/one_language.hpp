#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "structure.hpp"

namespace devknowledge::markdown {

/// What to leave out of a range for a reader of some languages: the other tabs of each sample that
/// has a tab for one of them.
class OneLanguage {
 public:
  OneLanguage() = default;
  /// The languages that `query` names count if `language` is empty.
  OneLanguage(const Structure& page, Span range, const std::string& language,
              std::string_view query = {});

  bool hides(std::size_t offset) const { return kept_instead(offset).has_value(); }
  /// The tab that is kept in place of the one at `offset`. Nothing if that is not hidden.
  std::optional<Span> kept_instead(std::size_t offset) const;
  std::size_t hidden_bytes() const;

  /// A line that names the tabs that are left out of the samples that are shown. It is empty if
  /// there are none. `is_shown` is asked about the tabs that are kept.
  std::string note(const std::function<bool(Span)>& is_shown) const;
  /// No less than the size of any note() and a blank line above it.
  std::size_t note_room() const;

 private:
  struct LeftOut {
    Span span;
    std::string_view label;
    Span kept;  ///< The tab that is shown in its place.
  };
  std::vector<LeftOut> left_out_;  // In page order.
};

}  // namespace devknowledge::markdown
