#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

Rig anonymous_rig(std::size_t pages) {
  Rig rig(pages, {.latency = 50ms});
  rig.options.credentials = Credentials::none();
  return rig;
}

TEST(Anonymous, LearnsTheLimitOfItsAddressFromARefusal) {
  const Rig rig = anonymous_rig(1200);
  const Client client(rig.options);
  EXPECT_THAT(client.batch_get(page_names(600)), Each(IsOk()));
  EXPECT_LT(rig.requests(), 50U);
  EXPECT_EQ(client.stats().quota.documents.limit, 20);
  const std::uint64_t refusals = client.stats().refusals;
  for (const std::string& name : page_names(20, 600)) {
    EXPECT_THAT(client.get(name), IsOk());
    EXPECT_THAT(client.search_page(name), IsOk());
  }
  EXPECT_EQ(client.stats().refusals, refusals);
}

TEST(Anonymous, KeepsToNoLimitThatTheServiceHasNotStated) {
  Rig rig(1, {.latency = 50ms, .anonymous_quota = 1000});
  rig.options.credentials = Credentials::none();
  const Client client(rig.options);
  for (const StatusDetails& details :
       {StatusDetails(), StatusDetails{.metadata = {{"quota_limit_value", "5"}}},
        StatusDetails{.metadata = {{"quota_limit_value", "5"}, {"quota_unit", "1/h/{ip}"}}}}) {
    rig.service.script(Fault::error({StatusCode::ResourceExhausted, "Too many.", details}));
    const Duration start = rig.clock->elapsed();
    for (const std::string& query : page_names(150, rig.requests()))
      EXPECT_THAT(client.search_page(query), IsOk());
    EXPECT_EQ(rig.clock->elapsed() - start, 151 * 50ms + 1s);
    EXPECT_EQ(client.stats().quota.search.limit, 0);
  }
}

TEST(Anonymous, AsksAgainTenMinutesAfterADailyRefusal) {
  const Rig rig = anonymous_rig(1);
  const Client client(rig.options);
  rig.service.script(Fault::error({StatusCode::ResourceExhausted, "Over the limit per day."}));
  for (const Duration wait : {0min, 9min}) {
    rig.clock->advance(wait);
    EXPECT_EQ(cause_of(client.get(page_name(0)).status()), Cause::DailyQuota);
    EXPECT_EQ(rig.requests(), 1U);
  }
  rig.clock->advance(1min);
  EXPECT_THAT(client.get(page_name(0)), IsOk());
}

TEST(Anonymous, ARefusalSaysWhatAKeyGivesAndSparesAProjectsQuota) {
  Rig rig = anonymous_rig(1);
  rig.options.pacer = std::make_shared<Pacer>();
  rig.service.script(raw(429, ""));
  const Status status =
      Client(rig.options).get(page_name(0), CallOptions().retry(no_retry)).status();
  EXPECT_THAT(status.message(), HasSubstr("DEVELOPERKNOWLEDGE_API_KEY gives a quota of one's own"));
  rig.options.credentials = Credentials::api_key("test-key");
  EXPECT_EQ(Client(rig.options).stats().quota.documents.left, 100);
}

TEST(Anonymous, AnAnswerAndACheckOfCredentialsFailLocally) {
  const Rig rig = anonymous_rig(1);
  const Client client(rig.options);
  for (const Status& status : {client.answer("widget").status(), client.check_credentials()}) {
    EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
    EXPECT_THAT(status.message(), HasSubstr("DEVELOPERKNOWLEDGE_API_KEY"));
  }
  EXPECT_EQ(rig.requests(), 0U);
}

TEST(Anonymous, TheLoggerSaysSoOnce) {
  Rig rig = anonymous_rig(2);
  std::vector<std::string> lines;
  rig.options.observer = make_logger([&](std::string_view line) { lines.emplace_back(line); });
  const Client client(rig.options);
  for (const std::string& name : page_names(2)) EXPECT_THAT(client.get(name), IsOk());
  EXPECT_THAT(lines,
              ElementsAre(HasSubstr("Without credentials"), HasSubstr("p0"), HasSubstr("p1")));
}

}  // namespace
}  // namespace devknowledge::test
