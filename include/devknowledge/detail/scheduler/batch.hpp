#pragma once

#include <optional>

#include "devknowledge/detail/scheduler/name_searches.hpp"

namespace devknowledge::detail {

/// What one request asks for, and why.
struct Batch {
  enum class Purpose {
    Work,
    Test,     ///< It went alone, to see whether the service is up.
    Control,  ///< The same, for something that has passed before and that nobody wants.
  };

  Fetches fetches{};
  Purpose purpose = Purpose::Work;
  std::optional<NameSearches::Search> search{};  ///< Set if it is a probe of that search.
  bool without_mask = false;
  bool sent_in_outage = false;
};

}  // namespace devknowledge::detail
