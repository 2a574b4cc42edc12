#pragma once

#include <algorithm>
#include <cstddef>
#include <deque>
#include <memory>
#include <utility>

#include "devknowledge/detail/scheduler/bad_name_search.hpp"
#include "devknowledge/detail/scheduler/fetch_table.hpp"

namespace devknowledge::detail {

/// The searches for a bad name that wait to send their next probe, oldest first.
class NameSearches {
 public:
  using Search = BadNameSearch<std::shared_ptr<Fetch>>;

  explicit NameSearches(FetchTable& table) : table_(table) {}

  /// Interactive calls are cleared first, so that they do not wait for the search through a list.
  void start(Fetches suspects, StatusCode symptom) {
    std::erase_if(suspects, is_done);
    if (suspects.empty()) return;
    table_.move(suspects, Fetch::State::Suspect);
    const auto first_bulk = std::stable_partition(
        suspects.begin(), suspects.end(), [](const auto& fetch) { return !fetch->rank.bulk; });
    const auto interactive = static_cast<std::size_t>(first_bulk - suspects.begin());
    std::deque<Search>& line = interactive > 0 ? interactive_ : bulk_;
    line.emplace_back(std::move(suspects), symptom, interactive);
  }

  bool has_interactive() { return has_suspects(interactive_); }
  bool has_bulk() { return has_suspects(bulk_); }
  bool empty() { return !has_interactive() && !has_bulk(); }

  /// There must be one.
  /// @{
  Search take_interactive() { return take_from(interactive_); }
  Search take_bulk() { return take_from(bulk_); }
  Fetches take_one_suspect() { return (has_interactive() ? interactive_ : bulk_).front().take(1); }
  /// @}

  /// Ends them all, and queues their suspects.
  void call_off() {
    while (has_interactive()) table_.move(take_interactive().give_up(), Fetch::State::Queued);
    while (has_bulk()) table_.move(take_bulk().give_up(), Fetch::State::Queued);
  }

 private:
  static bool has_suspects(std::deque<Search>& line) {
    while (!line.empty()) {
      line.front().forget_if(is_done);
      if (!line.front().finished()) return true;
      line.pop_front();
    }
    return false;
  }

  static Search take_from(std::deque<Search>& line) {
    Search search = std::move(line.front());
    line.pop_front();
    return search;
  }

  FetchTable& table_;
  std::deque<Search> interactive_;
  std::deque<Search> bulk_;
};

}  // namespace devknowledge::detail
