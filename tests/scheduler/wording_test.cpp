// Whose words an error's prose is, and what the client adds to it.

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

using ::testing::Not;

TEST(Wording, ALocalErrorThatQuotesAnApiKeyFailsOnlyItsName) {
  const Rig rig(900);
  std::vector<std::string> names = page_names(900);
  names.insert(names.begin(), "Create an API key");
  const Progress end =
      Client(rig.options).batch_get_each(names, [](const Result<Document>&, const Progress&) {});
  EXPECT_EQ(end.failed, 1U);
}

TEST(Wording, TheServicesQuotationOfANameIsNotItsOwnWord) {
  const Rig rig(40);
  const std::string odd = "documents/h.test/API key mask";
  rig.service.on_request([&](const Query& query) {
    const auto& names = std::get<DocumentsQuery>(query).names;
    if (std::count(names.begin(), names.end(), odd) == 0) return Fault();
    return Fault::error({StatusCode::InvalidArgument, "Malformed name " + odd});
  });
  const auto pages = Client(rig.options).batch_get({page_name(0), odd, page_name(1)});
  EXPECT_THAT(pages, ElementsAre(IsOk(), FailsWith(StatusCode::InvalidArgument), IsOk()));
}

TEST(Wording, NorIsItsQuotationOfAQuery) {
  const Rig rig(1);
  const Client client(rig.options);
  rig.service.script(Fault::error({StatusCode::ResourceExhausted, "Too many of 'rows per day'."}));
  EXPECT_THAT(client.search_page("rows per day"), IsOk());
  rig.service.script(Fault::error({StatusCode::InvalidArgument, "Bad query: API key"}));
  EXPECT_THAT(client.search_page("API key"), FailsWith(StatusCode::InvalidArgument));
  rig.service.script(Fault::error({StatusCode::InvalidArgument, "API key not valid"}));
  EXPECT_THAT(client.search_page("API key"), FailsWith(StatusCode::Unauthenticated));
}

TEST(Wording, AdviceIsASentenceOfItsOwnAndUsersAreSparedThatOnCode) {
  const Rig rig(1);
  rig.service.script(Fault::error({StatusCode::PermissionDenied, "It requires a quota project"}));
  const Status status = Client(rig.options).get(page_name(0)).status();
  EXPECT_THAT(status.message(), ::testing::AllOf(HasSubstr("project. The credential"),
                                                 HasSubstr("ClientOptions::quota_project")));
  EXPECT_THAT(status.user_message(),
              ::testing::AllOf(::testing::EndsWith("GOOGLE_CLOUD_QUOTA_PROJECT."),
                               Not(HasSubstr("ClientOptions"))));
}

TEST(Wording, AMissOnTheOldCloudSiteSuggestsTheNewOne) {
  const Rig rig(1);
  EXPECT_THAT(Client(rig.options).get("https://cloud.google.com/run/docs/x").status().message(),
              HasSubstr("https://docs.cloud.google.com/run/docs/x"));
}

// F58
TEST(Wording, AMissOnAnotherSpellingOfAFoldersPageSuggestsItsName) {
  const Rig rig(2);
  for (const char* name : {"https://h.test/p1/index.html", "documents/h.test/p1/"})
    EXPECT_THAT(Client(rig.options).get(name).status().message(),
                HasSubstr("try https://h.test/p1"));
}

TEST(Wording, AnAsteriskInAValueIsNotAWildcard) {
  const Rig rig(12);
  const Client client(rig.options);
  const auto search = [&](const Filter& filter) {
    return client.search_page(SearchRequest("widget").filter(filter));
  };
  EXPECT_THAT(search(filters::uri == "https://h.test/p1*"), FailsWith(StatusCode::InvalidArgument));
  EXPECT_EQ(rig.requests(), 0U);
  EXPECT_THAT(search(filters::uri.starts_with("https://h.test/p1")).value().results, SizeIs(3));
  EXPECT_THAT(search(filters::uri.starts_with("x\\")).value().results, SizeIs(0));
}

}  // namespace
}  // namespace devknowledge::test
