// Google's own addresses, seen by a Runtime that has no network.

#include "auth/fixture.hpp"
#include "devknowledge/detail/auth/identity.hpp"

namespace devknowledge::test {
namespace {

class Addresses : public CredentialsTest, public Runtime {
 protected:
  /// Gives every request of one token fetch this `reply`.
  Status fetch_with(const detail::Identity& identity, const Result<HttpResponse>& reply) {
    Status status(StatusCode::Unknown, "No outcome.");
    const Pending pending =
        identity.token_source(*this, [&](Result<AccessToken> got) { status = got.status(); });
    while (waiting_) std::exchange(waiting_, nullptr)(reply);
    return status;
  }

  detail::Identity identity_of(const Json::Object& file) const {
    return detail::Identity::of(Credentials::from_file(save(file))).value();
  }

  const HttpResponse token{.status = 200, .body = R"({"access_token":"t"})"};
  const Status unreachable{
      StatusCode::Unavailable, "No such host.", {.origin = Origin::Connection}};
  std::vector<HttpRequest> asked;

 private:
  void add_source(std::shared_ptr<EventSource> /*source*/) override {}
  Clock& clock() override { return *CredentialsTest::clock; }
  void post(std::function<void()> /*task*/) override { ADD_FAILURE(); }
  Pending at(Instant /*when*/, std::function<void()> /*task*/) override { return {}; }
  Pending hold() override { return {}; }
  Pending fetch(HttpRequest request, Done<HttpResponse> done) override {
    asked.push_back(std::move(request));
    waiting_ = std::move(done);
    return {};
  }

  Done<HttpResponse> waiting_;
};

TEST_F(Addresses, AUserFileWithoutOneUsesGooglesTokenServer) {
  const detail::Identity identity = identity_of(user_file("", {{"token_uri", {}}}));
  EXPECT_TRUE(fetch_with(identity, token).ok());
  EXPECT_EQ(asked.at(0).url, "https://oauth2.googleapis.com/token");
  EXPECT_FALSE(asked.at(0).bypass_proxy);
  EXPECT_EQ(identity.principal, "1//SECRET-refresh");
}

TEST_F(Addresses, AnExternalAccountWithoutOneUsesGooglesExchange) {
  const detail::Identity identity = identity_of(external_file("", {{"url", api.url()}}));
  EXPECT_TRUE(fetch_with(identity, token).ok());
  EXPECT_EQ(asked.at(1).url, "https://sts.googleapis.com/v1/token");
  EXPECT_EQ(identity.principal, "//iam.example.test/pools/p");
}

TEST_F(Addresses, OnlyApplicationDefaultEndsAtGooglesMetadataServer) {
  EXPECT_TRUE(detail::Identity::of(Credentials())->anonymous());
  EXPECT_TRUE(
      fetch_with(detail::Identity::of(Credentials::application_default()).value(), token).ok());
  EXPECT_EQ(
      asked.at(0).url,
      "http://metadata.google.internal/computeMetadata/v1/instance/service-accounts/default/token");
  EXPECT_TRUE(asked.at(0).bypass_proxy);
}

TEST_F(Addresses, AnUnreachableMetadataServerIsRetriedOnlyOnceItIsKnownToExist) {
  const detail::Identity identity =
      detail::Identity::of(Credentials::application_default()).value();
  EXPECT_EQ(fetch_with(identity, unreachable).code(), StatusCode::Unauthenticated);
  EXPECT_TRUE(fetch_with(identity, token).ok());
  EXPECT_EQ(fetch_with(identity, unreachable).code(), StatusCode::Unavailable);

  const ScopedVariable host("GCE_METADATA_HOST", api.host());
  EXPECT_EQ(fetch_with(detail::Identity::of(Credentials()).value(), unreachable).code(),
            StatusCode::Unavailable);
}

TEST_F(Addresses, AFederatedUserUsesTheExchangeOfItsOwnUniverse) {
  for (const std::string universe : {"googleapis.com", "apis.example.test"}) {
    const Json::Object file = user_file(
        "", {{"type", "external_account_authorized_user"}, {"universe_domain", universe}});
    EXPECT_TRUE(fetch_with(identity_of(file), token).ok());
    EXPECT_EQ(asked.back().url, "https://sts." + universe + "/v1/oauthtoken");
  }
}

// No call is made, so nothing is dialled.
TEST_F(Addresses, ATokenOfAnotherUniverseIsNeverForGooglesEndpoint) {
  const Json::Object foreign = user_file(api.url(), {{"universe_domain", "apis.example.test"}});
  const Json::Object wrapped{{"type", "impersonated_service_account"},
                             {"service_account_impersonation_url", api.url()},
                             {"source_credentials", foreign}};
  for (const Json::Object& file : {foreign, wrapped}) {
    EXPECT_TRUE(client_of(file).status().ok());
    const ScopedVariable endpoint("DEVELOPERKNOWLEDGE_ENDPOINT", std::nullopt);
    const Status status = Client({.credentials = Credentials::from_file(save(file))}).status();
    EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
    EXPECT_THAT(status.message(), HasSubstr("another universe"));
  }
}

}  // namespace
}  // namespace devknowledge::test
