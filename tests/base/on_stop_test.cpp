#include "devknowledge/on_stop.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <memory>
#include <optional>
#include <thread>

namespace devknowledge {
namespace {

TEST(OnStop, RunsOnceWhetherTheStopComesBeforeOrAfter) {
  std::stop_source source;
  int runs = 0;
  const OnStop early(source.get_token(), [&runs] { ++runs; });
  EXPECT_EQ(runs, 0);
  source.request_stop();
  EXPECT_EQ(runs, 1);
  const OnStop late(source.get_token(), [&runs] { ++runs; });
  EXPECT_EQ(runs, 2);
}

TEST(OnStop, KeepsNothingOnATokenThatOutlivesIt) {
  std::stop_source source;
  const auto runs = std::make_shared<int>(0);
  {
    const OnStop watch(source.get_token(), [runs] { ++*runs; });
  }
  EXPECT_EQ(runs.use_count(), 1);
  source.request_stop();
  EXPECT_EQ(*runs, 0);
}

TEST(OnStop, MayEndWhileAnotherThreadRequestsTheStop) {
  for (int round = 0; round < 2000; ++round) {
    std::stop_source source;
    std::atomic<bool> ran = false;
    std::optional<OnStop> watch(std::in_place, source.get_token(), [&ran] { ran = true; });
    std::thread stopper([&source] { source.request_stop(); });
    while (!source.stop_requested()) std::this_thread::yield();
    watch.reset();
    const bool ran_before_the_end = ran;
    stopper.join();
    ASSERT_EQ(ran, ran_before_the_end);
  }
}

}  // namespace
}  // namespace devknowledge
