#include "devknowledge/markdown.hpp"
#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

using markdown::context;
using ::testing::AllOf;
using ::testing::Not;

struct Prompt : ::testing::Test {
  Prompt() {
    std::string long_text;
    for (int i = 0; i < 60; ++i)
      long_text += "Step " + std::to_string(i) + " takes some care and time.\n\n";
    rig.service.add({.name = "a.test/tea",
                     .content = "## Buying\n\nGo to a shop.\n\n## Brewing\n\n" + long_text +
                                "Warm the kettle.\n\n## Storing\n\nKeep dry.\n",
                     .title = "Tea"});
    rig.service.add("a.test/copy1", "A kettle boils water.");
    rig.service.add("a.test/copy2", "A kettle boils water.");
  }
  Rig rig{0};
  Client client{rig.options};
};

TEST_F(Prompt, WidensHitsToTheirSectionsAndDropsRepeatsInTwoRequests) {
  const auto found = context(client, "kettle", 8000).value();
  EXPECT_THAT(found.text, AllOf(HasSubstr("==> Tea | https://a.test/tea <==\n"),
                                HasSubstr("## Brewing\n\nStep 0 "), HasSubstr("Warm the kettle."),
                                Not(HasSubstr("Go to a shop"))));
  EXPECT_THAT(found.passages,
              AllOf(SizeIs(2), Each(::testing::Field(&markdown::Passage::widened, true))));
  EXPECT_EQ(rig.requests(), 2U);
}

TEST_F(Prompt, KeepsToAnyBudget) {
  for (std::size_t budget = 150; budget < 3000; budget += 37) {
    EXPECT_LE(context(client, "kettle step", budget).value().text.size(), budget);
  }
  EXPECT_THAT(context(client, "kettle", 20), FailsWith(StatusCode::InvalidArgument));
  EXPECT_EQ(context(client, "zebra", 20).value().text, "");
}

TEST_F(Prompt, UsesTheHitsWhenThePagesComeTooLate) {
  rig.service.script(Fault::delay(1s));
  rig.service.script(Fault::stall());
  const auto found =
      markdown::context_async(client, "kettle", 8000, CallOptions().timeout(3s)).get();
  EXPECT_THAT(found.value().text, HasSubstr("Warm the kettle."));
  EXPECT_FALSE(found->passages.front().widened);
  EXPECT_EQ(rig.clock->now(), Instant(3s));
}

TEST_F(Prompt, WidensTheOtherHitsWhenOnePageIsGone) {
  for (const std::string name : {"1", "2", "3", "4", "5", "6", "7", "8"}) {
    rig.service.add("a.test/pot" + name, "Teapot number " + name + '.');
  }
  // The cache keeps the hits, as an index that lags behind the pages would.
  ASSERT_THAT(client.search_page(SearchRequest("teapot").limit(8)), IsOk());
  ASSERT_TRUE(rig.service.remove("documents/a.test/pot3"));
  const auto found = context(client, "teapot", 8000).value();
  ASSERT_THAT(found.passages, SizeIs(8));
  for (const markdown::Passage& passage : found.passages) {
    EXPECT_EQ(passage.widened, passage.name != "documents/a.test/pot3") << passage.name;
  }
}

TEST_F(Prompt, FailsAsTheSearchDoes) {
  rig.service.script(Fault::error(StatusCode::PermissionDenied));
  EXPECT_THAT(context(client, "kettle", 8000), FailsWith(StatusCode::PermissionDenied));
}

}  // namespace
}  // namespace devknowledge::test
