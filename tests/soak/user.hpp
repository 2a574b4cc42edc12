#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "soak/lane.hpp"

namespace devknowledge::test {

/// Checks the results of one call.
struct Judge {
  const World& world;
  Lane& lane;
  std::vector<unsigned> pages;
  bool may_be_cancelled;

  void operator()(const Result<Document>& document, std::size_t index = 0) const {
    const unsigned page = pages[index];
    const bool missing = page >= page_count;
    if (!succeeded(document.status(), missing)) return;
    require(
        !missing && document->name == name_of(page) && document->content == world.content_of(page),
        "a wrong document");
  }

  void operator()(const Result<std::vector<Result<Document>>>& batch) const {
    require(batch && batch->size() == pages.size(), "not one result for each name");
    for (std::size_t i = 0; i < pages.size(); ++i) (*this)((*batch)[i], i);
  }

  void operator()(const Result<SearchPage>& hits) const {
    if (!succeeded(hits.status())) return;
    require(!hits->results.empty() && hits->results[0].parent == name_of(pages[0]), "wrong hits");
  }

  void operator()(const Result<Answer>& answer) const {
    if (!succeeded(answer.status())) return;
    require(
        !answer->references.empty() && answer->references[0].chunk().parent == name_of(pages[0]),
        "a wrong answer");
  }

  bool succeeded(const Status& status, bool missing = false) const {
    const StatusCode code = status.code();
    lane.count(code);
    require(status.ok() || code == StatusCode::Unavailable ||
                code == StatusCode::DeadlineExceeded || (code == StatusCode::NotFound && missing) ||
                (code == StatusCode::Cancelled && may_be_cancelled),
            status.to_string());
    return status.ok();
  }

  void require(bool condition, const std::string& otherwise) const {
    if (!condition) fail(lane.name() + ", " + name_of(pages[0]) + ": " + otherwise);
  }
};

/// One thread's calls: of every method, blocking and async, with timeouts and cancellations.
class User {
 public:
  User(const World& world, std::deque<Lane>& lanes, unsigned seed)
      : world_(world), lanes_(lanes), random_(seed) {}

  /// Returns when all its calls have completed.
  void run_until(Instant end) {
    while (std::chrono::steady_clock::now() < end) {
      call();
      ++calls_;
      settle(3);
    }
    settle(0);
  }

  long calls() const { return calls_; }

 private:
  using Completions = std::shared_ptr<std::atomic<int>>;

  unsigned below(unsigned limit) { return static_cast<unsigned>(random_() % limit); }

  void call() {
    Lane& lane = lanes_[random_() % lanes_.size()];
    const Client client = lane.client(random_);
    std::stop_source stop;
    CallOptions options;
    const bool cancels = below(20) == 0;
    if (cancels) options.stop_token(stop.get_token());
    if (below(20) == 0) options.timeout(std::chrono::milliseconds(below(100)));
    const auto finish = [&](auto future, std::vector<unsigned> pages) {
      if (cancels) std::this_thread::sleep_for(std::chrono::milliseconds(below(20)));
      stop.request_stop();
      take(std::move(future), client, {world_, lane, std::move(pages), cancels});
    };

    const unsigned method = below(10);
    const unsigned page = below(page_count);
    if (method == 0) return finish(client.answer_async(word_of(page), options), {page});
    if (method == 1) return finish(client.search_page_async(word_of(page), options), {page});
    std::vector<unsigned> pages(method == 2 ? below(30) + 1 : 1);
    std::vector<std::string> names;
    names.reserve(pages.size());
    for (unsigned& each : pages) names.push_back(name_of(each = below(page_count + 4)));
    if (method == 2) return finish(client.batch_get_async(names, options), pages);
    if (method > 5 || cancels) return finish(client.get_async(names[0], options), pages);
    Judge{world_, lane, pages, false}(client.get(names[0], options));
  }

  // A callback that holds the client may drop its last copy. One that does not may lose its call.
  template <class T>
  void take(Future<T> future, const Client& client, Judge judge) {
    const unsigned manner = below(3);
    if (manner == 0) return judge(future.get());
    const std::optional<Client> held = manner == 1 ? std::optional(client) : std::nullopt;
    judge.may_be_cancelled = judge.may_be_cancelled || !held;
    const Completions completions = open_.emplace_back(std::make_shared<std::atomic<int>>(0));
    future.then([judge, held, completions](const Result<T>& result) {
      judge(result);
      judge.require(++*completions == 1, "a call completed twice");
    });
  }

  void settle(std::size_t most) {
    for (; open_.size() > most; open_.pop_front()) {
      while (*open_.front() == 0) std::this_thread::sleep_for(5ms);
    }
  }

  const World& world_;
  std::deque<Lane>& lanes_;
  std::mt19937 random_;
  std::deque<Completions> open_;
  long calls_ = 0;
};

}  // namespace devknowledge::test
