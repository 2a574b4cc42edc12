// The loop with two sources that are busy at once.

#include <gtest/gtest.h>

#include <future>
#include <memory>

#include "devknowledge/detail/runtime/loop.hpp"

namespace devknowledge::detail {
namespace {

// Has work for a number of polls.
class Countdown final : public Network {
 public:
  explicit Countdown(int polls) : left_(polls) {}

  bool busy() const override { return left_ > 0; }
  void poll(Duration timeout) override {
    if (left_ == 0) return;
    waits.push_back(timeout);
    if (--left_ == 0) finished.set_value();
  }
  void wake() override {}
  Pending fetch(HttpRequest /*request*/, Done<HttpResponse> /*done*/) override { return {}; }
  void close() override {}

  std::vector<Duration> waits;
  std::promise<void> finished;

 private:
  int left_;
};

TEST(EventSource, TwoBusyOnesTakeShortTurnsAndALoneOneIsWaitedIn) {
  const auto network = std::make_shared<Countdown>(2);
  const auto other = std::make_shared<Countdown>(3);
  const auto loop = std::make_shared<Loop>(std::make_shared<Clock>(), network);
  std::future<void> finished = other->finished.get_future();
  loop->post([&] { loop->add_source(other); });
  finished.wait();
  loop->stop([] {});
  EXPECT_EQ(network->waits, std::vector<Duration>(2, std::chrono::milliseconds(1)));
  EXPECT_EQ(other->waits.at(1), Duration::zero());
  EXPECT_GT(other->waits.at(2), std::chrono::hours(1));
}

}  // namespace
}  // namespace devknowledge::detail
