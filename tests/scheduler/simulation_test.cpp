#include <atomic>
#include <deque>
#include <random>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

constexpr std::size_t live_pages = 300;
constexpr std::size_t broken_pages = 3;  // The first ones.
constexpr QuotaLimits tight{.documents = 30, .search = 12, .answers = 4, .answers_per_day = 15};

Fault random_fault(std::mt19937& random) {
  switch (random() % 40) {
    case 0:
      return Fault::error(StatusCode::Unavailable);
    case 1:
      return Fault::error(StatusCode::Internal);
    case 2:
      return raw(429, "");
    case 3:
      return raw(200, "{}");
    case 4:
      return Fault::drop();
    case 5:
      return Fault::stall();
    default:
      return Fault::delay(1ms * (random() % 900));
  }
}

// Makes random calls, and checks each result against what was asked.
class Simulation {
 public:
  explicit Simulation(unsigned seed)
      : stormy_(seed % 3 != 1),
        random_(seed),
        rig_(live_pages, {.quota = std::nullopt, .name_missing = seed % 2 == 0}) {
    rig_.clock->pause();
    rig_.options.quota = tight;
    rig_.options.cache.max_bytes = std::size_t{20'000} * (seed % 3);
    rig_.options.random = [jitter = std::mt19937(seed)]() mutable {
      return static_cast<double>(jitter() % 1000) / 1000;
    };
    rig_.service.on_request([this, faults = std::mt19937(seed)](const Query& query) mutable {
      if (rig_.clock->now() < outage_ends_.load()) return Fault::error(StatusCode::Unavailable);
      if (const auto* documents = std::get_if<DocumentsQuery>(&query)) {
        for (const std::string& name : page_names(broken_pages)) {
          if (std::count(documents->names.begin(), documents->names.end(), name) == 0) continue;
          return Fault::error(name == page_name(0) ? StatusCode::Unavailable
                                                   : StatusCode::Internal);
        }
      }
      return stormy_ ? random_fault(faults) : Fault::delay(1ms * (faults() % 900));
    });
    client_.emplace(rig_.options);
  }

  void step() {
    Record& record = records_.emplace_back();
    CallOptions options;
    options.stop_token(record.stop.get_token()).cache(static_cast<CacheMode>(below(3)));
    options.priority(static_cast<Priority>(below(3)));
    if (stormy_ && below(4) == 0) options.retry(ExponentialBackoff{.max_attempts = 1});
    if (stormy_ && below(150) == 0) outage_ends_ = rig_.clock->now() + 1s * below(90);
    if (below(3) == 0) {
      const Duration timeout = 1ms * below(below(2) ? 2000 : 200'000);
      record.deadline = rig_.clock->now() + timeout;
      options.timeout(timeout);
    }
    start(record, options);
    // Letting the loop finish each step makes a seed repeat exactly.
    rig_.clock->advance({});
    if (below(8) == 0) records_[below(records_.size())].stop.request_stop();
    rig_.clock->advance(1ms * below(below(5) ? 30 : 9000));
  }

  void finish(bool drop_client) {
    dropped_ = drop_client;
    if (drop_client) client_.reset();
    rig_.clock->advance(12h);
    for (const Record& record : records_) ASSERT_EQ(record.completions, 1);
    EXPECT_GT(pages_, 100U);
    EXPECT_LE(busiest(rig_.times<DocumentsQuery>(), 60s), 30U);
    EXPECT_LE(busiest(rig_.times<AnswerQuery>(), 60s), 4U);
    std::vector<Duration> searches = rig_.times<SearchQuery>();
    for (const Duration time : rig_.times<AnswerQuery>()) searches.push_back(time);
    std::sort(searches.begin(), searches.end());
    EXPECT_LE(busiest(searches, 60s), 12U);
  }

 private:
  struct Record {
    std::stop_source stop;
    Instant deadline = Instant::max();
    int completions = 0;
  };

  std::size_t below(std::size_t limit) { return random_() % limit; }

  void start(Record& record, const CallOptions& options) {
    const auto completed = [this, &record](const auto& result) {
      ++record.completions;
      EXPECT_LE(rig_.clock->now(), record.deadline);
      const bool day_spent = result.status().stop_reason() == StopReason::DailyQuota;
      if (!result && !day_spent) check_failure(result.status(), record);
    };
    const std::size_t kind = below(12);
    if (kind == 0) return client_->answer_async(page_name(below(30)), options).then(completed);
    if (kind == 1)
      return client_->search_documents_async(page_name(below(30)), options).then(completed);
    std::vector<std::size_t> numbers(kind < 5 ? 1 + below(50) : 1);
    std::vector<std::string> names;
    names.reserve(numbers.size());
    for (std::size_t& number : numbers) names.push_back(page_name(number = below(live_pages + 8)));
    const bool basic = below(6) == 0;
    client_
        ->batch_get_async(
            BatchGetRequest(names).view(basic ? DocumentView::Basic : DocumentView::Content),
            options)
        .then([=, this, &record](Result<std::vector<Result<Document>>> pages) {
          completed(pages);
          ASSERT_EQ(pages.value().size(), numbers.size());
          for (std::size_t i = 0; i < numbers.size(); ++i)
            check((*pages)[i], numbers[i], basic, record);
        });
  }

  void check(const Result<Document>& page, std::size_t number, bool basic, const Record& record) {
    if (page) {
      ++pages_;
      EXPECT_EQ(page->name, page_name(number));
      EXPECT_EQ(page->content, basic ? "" : page_text(page->name));
      EXPECT_GE(number, broken_pages);
    } else if (page.status().code() == StatusCode::NotFound) {
      EXPECT_GE(number, live_pages);
    } else if (number < broken_pages && scope_of(page.status()) == Scope::Document &&
               page.status().details().resource_name == page_name(number)) {
      EXPECT_THAT(page.status().code(),
                  ::testing::AnyOf(StatusCode::Internal, StatusCode::Unavailable,
                                   StatusCode::DeadlineExceeded));
    } else {
      check_failure(page.status(), record);
    }
  }

  // Each code must have its reason.
  void check_failure(const Status& status, const Record& record) const {
    SCOPED_TRACE(status.to_string());
    switch (status.code()) {
      case StatusCode::Cancelled:
        EXPECT_TRUE(record.stop.stop_requested() || dropped_);
        break;
      case StatusCode::DeadlineExceeded:
        EXPECT_TRUE(status.stop_reason() == StopReason::Deadline ? record.deadline != Instant::max()
                                                                 : stormy_);
        break;
      case StatusCode::Unavailable:
      case StatusCode::ResourceExhausted:
        EXPECT_TRUE(stormy_ && status.stop_reason() == StopReason::AttemptsSpent);
        break;
      case StatusCode::Internal:
        EXPECT_TRUE(stormy_);
        break;
      default:
        ADD_FAILURE();
    }
  }

  // With random faults and outages. Without them, only a bad page may fail.
  const bool stormy_;
  std::atomic<Instant> outage_ends_{};
  std::mt19937 random_;
  Rig rig_;
  std::deque<Record> records_;
  std::size_t pages_ = 0;
  std::atomic<bool> dropped_ = false;
  std::optional<Client> client_;
};

TEST(Simulation, EveryCallCompletesOnceWithTheRightPageInsideTheQuota) {
  for (unsigned seed = 1; seed <= 12 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Simulation simulation(seed);
    for (int step = 0; step < 400; ++step) simulation.step();
    simulation.finish(seed % 4 == 0);
  }
}

}  // namespace
}  // namespace devknowledge::test
