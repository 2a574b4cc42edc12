#include "auth/fixture.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge::test {
namespace {

using Placeholders = CredentialsTest;

TEST_F(Placeholders, AreNeverSentAsAKeyOrToken) {
  for (const char* text :
       {"${DEVELOPERKNOWLEDGE_API_KEY}", "$KEY", "${env:KEY}", "${input:key}", "${KEY:-}", "%KEY%",
        "{{key}}", "${{ secrets.KEY }}", "{env:KEY}", "$(cat key)", "<your-key>", "YOUR_API_KEY"}) {
    const ScopedVariable key("DEVELOPERKNOWLEDGE_API_KEY", text);
    EXPECT_THAT(call(Client(options())).to_string(),
                AllOf(HasSubstr("UNAUTHENTICATED"),
                      HasSubstr("DEVELOPERKNOWLEDGE_API_KEY holds a placeholder")))
        << text;
    for (const Credentials& given : {Credentials::api_key(text), Credentials::bearer_token(text)}) {
      EXPECT_THAT(call(Client(options(given))).message(), HasSubstr("holds a placeholder")) << text;
    }
  }
  EXPECT_TRUE(api.requests().empty());
}

TEST_F(Placeholders, AreNamedInEachOtherVariable) {
  for (const std::string name : {"GOOGLE_API_KEY", "GOOGLE_APPLICATION_CREDENTIALS",
                                 "CLOUDSDK_CONFIG", "GCE_METADATA_HOST"}) {
    const ScopedVariable variable(name, "${workspaceFolder}/x");
    EXPECT_THAT(Client(options()).status().message(), HasSubstr(name + " holds a placeholder"));
  }
  for (const std::string name : {"GOOGLE_CLOUD_QUOTA_PROJECT", "GOOGLE_CLOUD_UNIVERSE_DOMAIN"}) {
    const ScopedVariable variable(name, '$' + name);
    EXPECT_THAT(Client(options(Credentials::bearer_token("t"))).status().message(),
                HasSubstr(name + " holds a placeholder"));
  }
}

TEST_F(Placeholders, AreNotSeenInOrdinaryValues) {
  for (const char* text : {"", "AIzaSy-a_b", "ya29.a$b", R"(\\host\c$\key.json)", "/a/100%/b%",
                           "redis://:p%40$s%2F@h", R"({"a":{"b":1}})", "your-project"}) {
    EXPECT_FALSE(holds_placeholder(text)) << text;
  }
}

}  // namespace
}  // namespace devknowledge::test
