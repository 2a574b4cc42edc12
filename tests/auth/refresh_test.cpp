#include <stdexcept>

#include <thread>

#include "auth/fixture.hpp"

namespace devknowledge::test {
namespace {

using Refresh = CredentialsTest;

TEST_F(Refresh, ManyThreadsWithAnExpiredTokenShareOneRefresh) {
  const MockServer tokens(in_turn({granting("old"), [](const MockRequest& r, MockConnection& peer) {
                                     peer.pause(300ms);
                                     granting("new")(r, peer);
                                   }}));
  const Client client = client_of(user_file(tokens.url()));
  EXPECT_EQ(sent(client), "Bearer old");
  clock->advance(2h);
  {
    std::vector<std::jthread> threads(64);
    for (std::size_t i = 0; i < threads.size(); ++i) {
      threads[i] =
          std::jthread([&, i] { EXPECT_TRUE(client.search_page(std::to_string(i)).ok()); });
    }
  }
  EXPECT_EQ(tokens.requests().size(), 2U);
  const std::vector<MockRequest> requests = api.requests();
  EXPECT_EQ(std::count_if(requests.begin(), requests.end(),
                          [](const auto& r) { return r.header("authorization") == "Bearer new"; }),
            64);
}

TEST_F(Refresh, EachWaiterKeepsItsOwnDeadline) {
  std::atomic<bool> release = false;
  const MockServer tokens([&](const MockRequest& request, MockConnection& peer) {
    while (!release && peer.pause(5ms)) continue;
    granting("t")(request, peer);
  });
  clock = nullptr;
  const Client client = client_of(user_file(tokens.url()));
  Future<SearchPage> hasty = client.search_page_async("hasty", CallOptions().timeout(100ms));
  Future<SearchPage> patient = client.search_page_async("patient");
  EXPECT_EQ(hasty.get().status().code(), StatusCode::DeadlineExceeded);
  release = true;
  EXPECT_TRUE(patient.get().ok());
  EXPECT_EQ(tokens.requests().size(), 1U);
}

TEST_F(Refresh, ATokenIsRenewedBeforeItExpires) {
  const MockServer tokens(in_turn({granting("old"), granting("new")}));
  const Client client = client_of(user_file(tokens.url()));
  EXPECT_EQ(sent(client), "Bearer old");
  clock->advance(50min);
  EXPECT_EQ(sent(client), "Bearer old");
  clock->advance(9min);
  EXPECT_TRUE(call(client).ok());
  clock->advance({});
  EXPECT_EQ(sent(client), "Bearer new");
}

TEST_F(Refresh, ARevokedGrantFailsAtOnceAndSaysHowToSignIn) {
  const MockServer tokens(
      replying(400, R"({"error":"invalid_grant","error_description":"Token was revoked."})"));
  const Status status = call(client_of(user_file(tokens.url())));
  EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
  EXPECT_EQ(status.details().origin, Origin::Credentials);
  EXPECT_EQ(status.reason(), "invalid_grant");
  EXPECT_THAT(status.message(), AllOf(HasSubstr("Token was revoked."), HasSubstr("gcloud auth"),
                                      HasSubstr("credentials.json")));
  EXPECT_EQ(tokens.requests().size(), 1U);
  EXPECT_EQ(api.connections(), 0);
}

TEST_F(Refresh, A401EarnsOneRefreshAndOneReplay) {
  const auto refuse = replying(401, R"({"error":{"status":"UNAUTHENTICATED"}})");
  const MockServer picky(in_turn({refuse, replying(200, "{}"), refuse}));
  const MockServer tokens(in_turn({granting("first"), granting("second"), granting("third")}));
  ClientOptions settings = options(Credentials::from_file(save(user_file(tokens.url()))));
  settings.endpoint = picky.url();
  const Client client(settings);
  EXPECT_TRUE(call(client).ok());
  EXPECT_EQ(picky.requests().at(1).header("authorization"), "Bearer second");
  EXPECT_EQ(call(client).code(), StatusCode::Unauthenticated);
  EXPECT_EQ(picky.requests().size(), 4U);
  EXPECT_EQ(tokens.requests().size(), 3U);
}

TEST_F(Refresh, AnOutageOfTheTokenServerIsRetried) {
  const MockServer tokens(
      in_turn({[](const MockRequest&, MockConnection& peer) { peer.reset(); }, replying(500),
               replying(429, "", {{"Retry-After", "40"}}), granting("t")}));
  EXPECT_EQ(sent(client_of(user_file(tokens.url()))), "Bearer t");
  EXPECT_GE(clock->elapsed(), 40s);
}

TEST_F(Refresh, AnOddReplyIsAnErrorThatShowsNoSecret) {
  const auto echo = [](const MockRequest& request, MockConnection& peer) {
    peer.reply(400, detail::dump_json(Json::Object{{"error", request.form("refresh_token")},
                                                   {"error_description", request.body}}));
  };
  for (const MockServer::Handler& handler :
       {MockServer::Handler(echo), replying(200), replying(200, "{}"), replying(200, "SECRET"),
        replying(200, R"({"access_token":"SECRET)"), replying(200, R"({"access_token":7})"),
        replying(200, R"({"access_token":"SECRET\r\nx: y"})"), replying(403, "<p>SECRET</p>"),
        replying(307, "", {{"Location", api.url()}})}) {
    const MockServer tokens(handler);
    const Status status = call(client_of(user_file(tokens.url())));
    EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
    EXPECT_THAT(status.message() + status.reason(), Not(HasSubstr("SECRET")));
  }
  EXPECT_EQ(api.connections(), 0);
}

TEST_F(Refresh, AnyLifetimeGivesAUsableToken) {
  for (const std::string lifetime : {"0", "-5", "\"60\"", "9223372036854775807", "null"}) {
    const MockServer tokens(replying(200, R"({"access_token":"t","expires_in":)" + lifetime + '}'));
    EXPECT_EQ(sent(client_of(user_file(tokens.url()))), "Bearer t") << lifetime;
    EXPECT_EQ(tokens.requests().size(), 1U) << lifetime;
  }
}

TEST_F(CredentialsTest, ACallbackThatThrowsFailsTheCall) {
  const auto fetch = []() -> Result<AccessToken> { throw std::runtime_error("SECRET"); };
  EXPECT_THAT(call(Client(options(Credentials::token_callback(fetch)))).to_string(),
              AllOf(HasSubstr("UNAUTHENTICATED"), HasSubstr("threw"), Not(HasSubstr("SECRET"))));
}

}  // namespace
}  // namespace devknowledge::test
