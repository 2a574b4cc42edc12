#include <mutex>
#include <sstream>
#include <stdexcept>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

class Diary : public Observer {
 public:
  std::vector<std::string> lines() {
    const std::lock_guard lock(mutex_);
    return lines_;
  }

  void on_call_start(const CallStartEvent& event) override { add("start ", event.call.id); }
  void on_call_end(const CallEndEvent& event) override {
    add("end ", event.call.id, ' ', event.status.code(), ' ', event.cache);
  }
  void on_attempt(const AttemptEvent& event) override {
    add(event.abandoned ? "abandoned " : "attempt ", event.id, " of ", event.calls.front().id);
  }

 private:
  template <class... Parts>
  void add(const Parts&... parts) {
    std::ostringstream line;
    (line << ... << parts);
    const std::lock_guard lock(mutex_);
    lines_.push_back(line.str());
  }

  std::mutex mutex_;
  std::vector<std::string> lines_;
};

TEST(Observing, TiesEachCallToItsRequestOrToTheCache) {
  Rig rig;
  const auto diary = std::make_shared<Diary>();
  rig.options.observer = diary;
  const Client client(rig.options);
  EXPECT_THAT(client.get(page_name(0)), IsOk());
  EXPECT_THAT(client.get(page_name(0)), IsOk());
  EXPECT_THAT(client.batch_get(page_names(2)), Each(IsOk()));
  EXPECT_FALSE(client.get(""));
  EXPECT_THAT(diary->lines(),
              ElementsAre("start 1", "attempt 1 of 1", "end 1 OK Miss", "start 2", "end 2 OK Hit",
                          "start 3", "attempt 2 of 3", "end 3 OK Partial", "start 4",
                          "end 4 INVALID_ARGUMENT Miss"));
}

TEST(Observing, SeesAnAttemptThatItsCallersLeft) {
  Rig rig;
  const auto diary = std::make_shared<Diary>();
  rig.options.observer = diary;
  rig.service.script(Fault::stall());
  EXPECT_FALSE(Client(rig.options).get(page_name(0), CallOptions().timeout(5s)));
  EXPECT_THAT(diary->lines(),
              ElementsAre("start 1", "end 1 DEADLINE_EXCEEDED Miss", "abandoned 1 of 1"));
}

// Carries its name through a call's context and state, and notes what comes back.
struct NameCarrier : Observer {
  explicit NameCarrier(std::string own) : name(std::move(own)) {}

  std::shared_ptr<void> capture_context() override { return std::make_shared<std::string>(name); }
  void on_call_start(const CallStartEvent& event) override { event.call.state = event.context; }
  void on_attempt(const AttemptEvent& event) override { note("attempt ", event.calls.front()); }
  void on_retry(const RetryEvent& /*event*/) override { seen.emplace_back("retry"); }
  void on_call_end(const CallEndEvent& event) override { note("end ", event.call); }
  void note(const std::string& what, const ObservedCall& call) {
    seen.push_back(what + *static_cast<std::string*>(call.state.get()));
  }

  std::string name;
  std::vector<std::string> seen;
};

TEST(Observing, CombinedObserversKeepTheirOwnStateAndOutliveOneThatThrows) {
  struct Thrower : Observer {
    std::shared_ptr<void> capture_context() override { throw std::runtime_error("context"); }
    void on_attempt(const AttemptEvent& /*event*/) override { throw std::runtime_error("attempt"); }
  };
  Rig rig;
  const auto first = std::make_shared<NameCarrier>("a");
  const auto second = std::make_shared<NameCarrier>("b");
  rig.options.observer =
      combine_observers({std::make_shared<Thrower>(), first, nullptr, combine_observers({second})});
  rig.service.script(Fault::error(StatusCode::Unavailable));
  EXPECT_THAT(Client(rig.options).get(page_name(0)), IsOk());
  EXPECT_THAT(first->seen, ElementsAre("attempt a", "retry", "attempt a", "end a"));
  EXPECT_THAT(second->seen, ElementsAre("attempt b", "retry", "attempt b", "end b"));
}

TEST(Observing, NeverGetsTheContextOfAnotherClientsObserver) {
  Rig rig;
  rig.options.observer = std::make_shared<NameCarrier>("other");
  const CallOptions steps = Client(rig.options).for_steps({});
  const auto own = std::make_shared<NameCarrier>("own");
  rig.options.observer = combine_observers({own});
  EXPECT_THAT(Client(rig.options).get(page_name(0), steps), IsOk());
  EXPECT_THAT(own->seen, ElementsAre("attempt own", "end own"));
}

TEST(Printing, EnumsShowTheirNames) {
  using ::testing::PrintToString;
  EXPECT_EQ(PrintToString(Cause::DailyQuota), "DailyQuota");
  EXPECT_EQ(PrintToString(Fault::Kind::CutOff), "CutOff");
  EXPECT_EQ(PrintToString(static_cast<Jitter>(-1)), "?");
}

TEST(Printing, StatusesResultsAndModelsAreReadable) {
  using ::testing::PrintToString;
  EXPECT_EQ(PrintToString(StatusCode::NotFound), "NOT_FOUND");
  EXPECT_EQ(PrintToString(Result<Answer>(Status(StatusCode::Aborted, "Why."))), "ABORTED: Why.");
  EXPECT_EQ(PrintToString(Result<Document>(Document{.title = "T"})), R"({"title":"T"})");
  EXPECT_EQ(PrintToString(std::vector{Citation{3, 9}}), "{ bytes 3 to 9 }");
}

}  // namespace
}  // namespace devknowledge::test
