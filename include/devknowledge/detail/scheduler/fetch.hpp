#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/detail/cache/key.hpp"
#include "devknowledge/detail/request/client_call.hpp"
#include "devknowledge/detail/scheduler/batch_sizer.hpp"

// What the scheduler works on. A Waiter waits for a Fetch, and the fetches of one Lane share
// requests.
namespace devknowledge::detail {

class Request;
struct Fetch;
using Fetches = std::vector<std::shared_ptr<Fetch>>;
using Waiters = std::vector<std::shared_ptr<Waiter>>;

/// A place in the queue. Lower goes first, and no two fetches have the same.
struct Rank {
  bool bulk = false;
  std::uint64_t turn = 0;
  std::uint64_t sequence = 0;
  /// How many fetches its waiter has joined. One that it left for a backoff keeps the earlier rank.
  std::uint64_t joins = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the comparison with 0 for a pointer's
  auto operator<=>(const Rank&) const = default;
};

/// How a name has failed in a way that a broken page would explain.
enum class Suspicion { None, FailedInBatch, FailedAlone };

/// One item of one call. Retries belong to the waiter, because each call has its own policy: it
/// leaves its fetch for a backoff, and then joins a new one.
struct Waiter {
  std::shared_ptr<ClientCall> call;
  std::size_t index;
  Rank rank;

  Fetch* fetch = nullptr;  ///< Null during a backoff.
  std::size_t place = 0;   ///< In the `waiters` of the fetch that it joined last.
  Instant joined{};
  std::shared_ptr<const Retrier> retrier{};  ///< Shared by those that have failed together.
  Suspicion suspicion = Suspicion::None;
  bool token_renewed = false;

  Item& item() const { return call->items[index]; }
  bool is_open() const { return item().waiter != nullptr; }
};

/// The fetches that have the same view, mask and group.
struct Lane {
  struct Key {
    DocumentView view;
    std::uint32_t fields;
    std::uint32_t group;
    std::uint64_t private_to;  ///< As ClientCall::private_lane.

    // NOLINTNEXTLINE(modernize-use-nullptr): as for Rank
    auto operator<=>(const Key&) const = default;
  };
  enum class Mask { Untried, Accepted, Dropped };

  Key key;
  bool of_documents;

  std::unordered_map<std::string_view, Fetch*> fetches{};  ///< Those that a waiter may join.
  std::map<Rank, Fetch*> queued{};                         ///< Those that may join a batch.
  std::size_t requests_in_flight = 0;
  Mask mask = Mask::Untried;

  std::size_t fetches_from_lists = 0;
  BatchSizer list_sizer{};
  /// Single calls come from many places, so one dead name says little about the next.
  BatchSizer singles_sizer{40};
};

/// A key that is fetched once, however many wait for it.
struct Fetch : std::enable_shared_from_this<Fetch> {
  /// Only FetchTable::move() changes it.
  enum class State {
    Queued,   ///< In the FetchQueue.
    Sent,     ///< In a request.
    Suspect,  ///< In a BadNameSearch.
    Done,     ///< Without a waiter.
  };

  std::string key;
  std::shared_ptr<Lane> lane;
  std::shared_ptr<const ClientCall> first_call;
  State state = State::Done;
  const Request* request = nullptr;  ///< While it is Sent.
  Instant queued_at{};

  Waiters waiters;  ///< Some that have left may still be listed.
  std::size_t open = 0;

  // Each of these follows the most demanding waiter.
  Rank rank;
  Instant deadline = never;
  Suspicion suspicion = Suspicion::None;
  bool is_retry = false;
  bool cacheable = false;

  /// Without names.
  const Query& query() const { return first_call->query; }
  bool from_list() const { return first_call->items.size() > 1; }
  bool can_join_batch() const { return lane->of_documents && suspicion != Suspicion::FailedAlone; }
  BatchSizer& sizer() const { return from_list() ? lane->list_sizer : lane->singles_sizer; }
};

inline bool is_done(const std::shared_ptr<Fetch>& fetch) {
  return fetch->state == Fetch::State::Done;
}

/// Those that still wait for them.
inline Waiters waiters_of(const Fetches& fetches) {
  Waiters waiting;
  for (const auto& fetch : fetches) {
    for (const auto& waiter : fetch->waiters) {
      if (waiter->fetch == fetch.get()) waiting.push_back(waiter);
    }
  }
  return waiting;
}

}  // namespace devknowledge::detail
