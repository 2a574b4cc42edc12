#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "devknowledge/devknowledge.hpp"
#include "devknowledge/testing/fake_service.hpp"
#include "support/memory_store.hpp"

// Runs a program's calls through the library, or through a plain client, on the fake clock. A plain
// client sends one request for each call (20 names for a list), and backs off from 1 to 32 s.
namespace devknowledge::test {

/// Each caller makes `fan_out` calls, waits for them all, works for a while, and so on.
struct Load {
  enum class Method { Get, List, Search };

  Method method = Method::Get;
  std::size_t callers = 1;
  std::size_t rounds = 1;
  std::size_t fan_out = 1;
  std::size_t list_size = 1;
  Duration work{};
  double work_spread = 0;  ///< The share by which it varies, up or down.
  bool waits = true;       ///< If not, a caller's rounds are `work` apart whatever happens.
  Duration latency = std::chrono::milliseconds(50);
  Duration timeout = Duration::max();
  bool has_key = true;
  bool has_store = false;
  bool own_policies = false;  ///< Each call brings its own copy of the default one.
  int limit = 100;            ///< A minute. A client without a key is not told it.
  double dead_share = 0;
  /// Is asked about each request, with the time since the start.
  std::function<testing::Fault(const Query&, Duration)> fault{};
  unsigned seed = 1;

  std::size_t results() const { return callers * rounds * fan_out * list_size; }
};

struct LoadOutcome {
  Duration took{};
  std::vector<bool> served;  ///< By number. NOT_FOUND for a dead name counts.
  std::vector<Duration> waits;
  std::vector<Duration> request_times;
  std::size_t refusals = 0;

  std::size_t failed() const {
    return static_cast<std::size_t>(std::count(served.begin(), served.end(), false));
  }
};

inline std::string load_name(std::size_t number) {
  return "documents/h.test/p" + std::to_string(number);
}

/// All of it runs on a client's event loop, so that a seed repeats exactly.
class LoadRun {
 public:
  enum class Through { Library, PlainClient };

  LoadRun(const Load& load, Through through)
      : load_(load),
        through_(through),
        service_({.clock = clock_,
                  .quota = QuotaLimits{.documents = load.limit, .search = load.limit},
                  .latency = load.latency,
                  .built_in_corpus = false,
                  .anonymous_quota = load.limit}) {
    std::mt19937 random(load.seed);
    for (std::size_t i = 0; load.method != Load::Method::Search && i < load.results(); ++i) {
      dead_.push_back(std::bernoulli_distribution(load.dead_share)(random));
      if (!dead_.back()) service_.add(load_name(i), "A page.");
    }
    dead_.resize(load.results());
    if (load.fault) {
      service_.on_request([this, fault = load.fault](const Query& query) {
        return fault(query, clock_->elapsed());
      });
    }
    outcome_.served.resize(load.results());
  }

  LoadOutcome run() {
    clock_->pause();
    const Client client(client_options());
    client_ = &client;
    for (std::size_t caller = 0; caller < load_.callers; ++caller)
      runtime_->post([this, caller] { start_round(caller, 0); });
    clock_->advance(std::chrono::hours(24));
    runtime_->post([this] { timers_.clear(); });
    for (const auto& request : service_.requests()) {
      outcome_.request_times.push_back(request.time.time_since_epoch());
      if (request.status.code() == StatusCode::ResourceExhausted) ++outcome_.refusals;
    }
    return outcome_;
  }

 private:
  using Finished = std::function<void()>;

  // Returns a function that calls `then` when it has itself been called `count` times.
  static Finished after_all(std::size_t count, Finished then) {
    return [left = std::make_shared<std::size_t>(count), then = std::move(then)] {
      --*left;
      if (*left == 0) then();
    };
  }

  ClientOptions client_options() {
    ClientOptions options = service_.client_options();
    options.random = [this] { return std::uniform_real_distribution()(jitter_); };
    options.transport = [this](Runtime& runtime, const Connection& connection) {
      runtime_ = &runtime;
      return service_.transport()(runtime, connection);
    };
    if (load_.has_store) options.store = std::make_shared<MemoryStore>(clock_);
    if (!load_.has_key) {
      options.credentials = Credentials::none();
      options.quota = QuotaLimits();
    }
    return options;
  }

  void after(Duration wait, Finished task) {
    timers_.push_back(runtime_->at(clock_->now() + wait, std::move(task)));
  }

  Duration work_time(std::size_t caller, std::size_t round) const {
    std::minstd_rand random(static_cast<unsigned>(load_.seed + caller * 7919 + round * 104'729));
    random.discard(3);
    const double factor = 1 + load_.work_spread * std::uniform_real_distribution(-1.0, 1.0)(random);
    return std::chrono::duration_cast<Duration>(load_.work * factor);
  }

  void start_round(std::size_t caller, std::size_t round) {
    const Finished next_round = [this, caller, round] {
      if (round + 1 == load_.rounds) return;
      after(work_time(caller, round), [this, caller, round] { start_round(caller, round + 1); });
    };
    const Finished finished = after_all(
        load_.fan_out, load_.waits ? next_round : [] {});
    for (std::size_t i = 0; i < load_.fan_out; ++i) {
      const std::size_t call = (round * load_.callers + caller) * load_.fan_out + i;
      // On real threads, the calls of a round reach the client one by one.
      after(std::chrono::microseconds(10) * i,
            [this, call, finished] { start_call(call, finished); });
    }
    if (!load_.waits) next_round();
  }

  void start_call(std::size_t call, const Finished& finished) {
    const Finished timed = [this, finished, start = clock_->now()] {
      outcome_.waits.push_back(clock_->now() - start);
      outcome_.took = clock_->elapsed();
      finished();
    };
    const std::size_t first = call * load_.list_size;
    if (through_ == Through::Library) return call_library(first, timed);
    const Instant deadline =
        load_.timeout == Duration::max() ? Instant::max() : clock_->now() + load_.timeout;
    const Finished part_done = after_all((load_.list_size + 19) / 20, timed);
    for (std::size_t at = 0; at < load_.list_size; at += 20)
      send_plainly({first + at, std::min<std::size_t>(20, load_.list_size - at), deadline},
                   part_done);
  }

  static std::vector<std::string> names(std::size_t first, std::size_t count) {
    std::vector<std::string> list;
    for (std::size_t i = 0; i < count; ++i) list.push_back(load_name(first + i));
    return list;
  }

  void record(std::size_t number, const Status& status) {
    outcome_.served[number] = dead_[number] ? status.code() == StatusCode::NotFound : status.ok();
  }

  void call_library(std::size_t first, const Finished& finished) {
    CallOptions options = CallOptions().timeout(load_.timeout);
    if (load_.own_policies) options.retry(ExponentialBackoff());
    const auto one_result = [this, first, finished](const auto& result) {
      record(first, result.status());
      finished();
    };
    if (load_.method == Load::Method::Get)
      return client_->get_async(load_name(first), options).then(one_result);
    if (load_.method == Load::Method::Search)
      return client_->search_page_async(load_name(first), options).then(one_result);
    client_->batch_get_async(names(first, load_.list_size), options)
        .then([this, first, finished](const Result<std::vector<Result<Document>>>& pages) {
          for (std::size_t i = 0; i < pages->size(); ++i) record(first + i, (*pages)[i].status());
          finished();
        });
  }

  struct PlainRequest {
    std::size_t first;
    std::size_t count;
    Instant deadline;
    int attempts = 0;
    int failures = 0;  // Other than refusals.
  };

  void send_plainly(PlainRequest request, const Finished& finished) {
    Query query = DocumentsQuery{names(request.first, request.count)};
    if (load_.method == Load::Method::Search) query = SearchQuery{load_name(request.first)};
    const testing::Served served =
        service_.serve(query, load_.has_key ? Headers{{"x-goog-api-key", "test-key"}} : Headers());
    const bool hangs = served.fault.kind == testing::Fault::Kind::Stall;
    const Duration took = hangs ? std::chrono::seconds(30) : served.delay;
    const Status status = hangs ? Status(StatusCode::DeadlineExceeded, "") : served.reply.status();
    const Duration left = request.deadline - clock_->now();
    if (took >= left) return after(left, finished);

    const Duration backoff =
        ExponentialBackoff().delay(request.attempts, std::uniform_real_distribution()(jitter_));
    ++request.attempts;
    if (cause_of(status) != Cause::RateLimit) ++request.failures;
    if (classify(status) != Retry::No && request.failures < 5 && took + backoff < left)
      return after(took + backoff, [this, request, finished] { send_plainly(request, finished); });
    for (std::size_t i = 0; i < request.count; ++i) record(request.first + i, status);
    after(took, finished);
  }

  const Load load_;
  const Through through_;
  const std::shared_ptr<testing::FakeClock> clock_ = std::make_shared<testing::FakeClock>();
  testing::FakeService service_;
  std::vector<bool> dead_;
  std::mt19937 jitter_{load_.seed};
  Runtime* runtime_ = nullptr;
  const Client* client_ = nullptr;
  std::list<Pending> timers_;
  LoadOutcome outcome_;
};

inline LoadOutcome through_library(const Load& load) {
  return LoadRun(load, LoadRun::Through::Library).run();
}

inline LoadOutcome through_plain_client(const Load& load) {
  return LoadRun(load, LoadRun::Through::PlainClient).run();
}

}  // namespace devknowledge::test
