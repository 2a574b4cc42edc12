#include "devknowledge/json.hpp"
#include "support/grpc_server.hpp"
#include "support/loopback.hpp"
#include "tool/tool_fixture.hpp"

namespace devknowledge::tool {
namespace {

TEST_F(Tool, SearchListsTitleUrlAndPassage) {
  EXPECT_EQ(output({"search", "brew", "tea", "--limit", "1"}),
            "1. Tea\n   https://a.test/tea\n\n   # Tea\n\n   Brew tea gently. Wait.\n");
  EXPECT_THAT(run({"search", "cocoa"}), ::testing::FieldsAre(0, "", "Nothing was found.\n"));
  EXPECT_EQ(output({"search", "cocoa", "--format", "json"}), "{\"results\":[]}\n");
}

TEST_F(Tool, SearchJoinsSourcesAndFilterAndTakesFieldsOfAHit) {
  EXPECT_EQ(output({"search", "--source", "https://b.test/", "--source", "x.test", "brew",
                    "--filter", "content_length_bytes > 1", "--fields", "parent", "-f", "jsonl"}),
            "{\"parent\":\"documents/b.test/coffee\"}\n");
  EXPECT_EQ(std::get<SearchQuery>(service.requests().at(0).query).filter,
            R"((content_length_bytes > 1) AND (data_source = "b.test" OR data_source = "x.test"))");
  EXPECT_EQ(output({"search", "tea", "--fields", "title"}), "1. Tea\n");
}

TEST_F(Tool, SearchPagesUpToItsLimitAsOneJsonValue) {
  add_pages(150);
  const auto page = from_json<SearchPage>(output({"search", "text", "-n", "120", "-f", "json"}));
  EXPECT_EQ(page.value().results.size(), 120U);
}

TEST_F(Tool, SearchFullPrintsTheWholePages) {
  EXPECT_EQ(output({"search", "brew coffee", "--full"}),
            "==> https://b.test/coffee <==\n# Coffee\n\nBrew coffee hot.\n\n"
            "==> https://a.test/tea <==\n# Tea\n\nBrew tea gently. Wait.\n");
}

TEST_F(Tool, GetPrintsOnePageByteForByte) {
  service.add("a.test/odd", std::string("a\r\n\x1b[0m\0b", 9));
  EXPECT_EQ(output({"get", "https://a.test/odd/?hl=fr#top"}), std::string("a\r\n\x1b[0m\0b", 9));
}

TEST_F(Tool, GetShowsViewsAndFields) {
  EXPECT_EQ(output({"get", "a.test/tea", "--view", "basic"}),
            "---\nname: \"documents/a.test/tea\"\nuri: \"https://a.test/tea\"\ntitle: \"Tea\"\n"
            "dataSource: \"a.test\"\nupdateTime: \"2026-01-02T03:04:05Z\"\n"
            "contentLengthBytes: 30\n---\n");
  EXPECT_EQ(output({"get", "a.test/tea", "--fields", "title", "-f", "json"}),
            "{\"title\":\"Tea\"}\n");
  EXPECT_EQ(output({"get", "a.test/tea", "b.test/coffee", "--fields", "title", "-f", "json"}),
            "{\"documents\":[\n{\"title\":\"Tea\"},\n{\"title\":\"Coffee\"}\n]}\n");
}

TEST_F(Tool, AMissingNameDoesNotStopTheRest) {
  const Finished got =
      run({"get", "a.test/gone", "a.test/tea", "--fields", "title", "-f", "jsonl"});
  EXPECT_THAT(got, fails(3, "a.test/gone"));
  EXPECT_EQ(got.out, "{\"title\":\"Tea\"}\n");
}

TEST_F(Tool, AnswerNumbersItsCitationsAndSources) {
  EXPECT_EQ(output({"answer", "brew", "tea?"}),
            "Brew tea gently. [1] Brew coffee hot. [2]\n\nSources:\n"
            "[1] Tea\n    https://a.test/tea\n[2] Coffee\n    https://b.test/coffee\n");
  EXPECT_EQ(from_json<Answer>(output({"answer", "tea", "-f", "json"})).value().text,
            "Brew tea gently.");
}

TEST_F(Tool, AnswerSurvivesCitationsThatAreOutOfRange) {
  service.script(Fault::raw({200, {}, R"({"answer":{"answerText":"né\u001b","citations":[
      {"endIndex":2,"sources":[{},{"referenceIndex":1},{"referenceIndex":9}]},
      {"startIndex":50,"endIndex":60,"sources":[{}]}],"references":[
      {"documentReference":{"documentChunk":{"parent":"documents/a.test/x"}}},
      {"documentReference":{"documentChunk":{"parent":"documents/a.test/x"}}}]}})"}));
  EXPECT_EQ(output({"answer", "x"}), "né [1]\uFFFD\n\nSources:\n[1] https://a.test/x\n");
}

TEST_F(Tool, McpGivesTheSamePagesAndSaysWhatItCannotDo) {
  EXPECT_EQ(output({"search", "brew", "--full", "--transport", "mcp"}),
            output({"search", "brew", "--full"}));
  EXPECT_THAT(run({"search", "brew", "--source", "a.test", "--transport", "mcp"}), fails(2, "MCP"));
}

TEST_F(Tool, GrpcGivesTheSamePagesOrIsSaidToBeAbsent) {
#if DEVKNOWLEDGE_TOOL_GRPC
  const test::GrpcServer grpc(service);
  EXPECT_EQ(output({"search", "brew", "--full", "--transport", "grpc", "--endpoint", grpc.url()}),
            output({"search", "brew", "--full"}));
#else
  EXPECT_THAT(run({"search", "brew", "--transport", "grpc"}), fails(2, "no gRPC transport"));
#endif
}

TEST_F(Tool, MistakesAreExplainedAndSpendNoQuota) {
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{}, "Commands:"},
      {{"serch", "x"}, "no command \"serch\""},
      {{"search"}, "QUERY"},
      {{"search", " "}, "empty"},
      {{"search", "x", "--limit", "0"}, "--limit"},
      {{"search", "x", "--format", "xml"}, "text|json|jsonl"},
      {{"search", "x", "--timeout", "nan"}, "such as 500ms"},
      {{"search", "x", "--fields", "colour"}, "choose from parent"},
      {{"search", "x", "--source", "/docs"}, "--source takes"},
      {{"search", "x", "--source", "bigquery"}, "docs.cloud.google.com/bigquery"},
      {{"--"}, "Commands:"},
      {{"search", "--use_legacy_sql", "flag"}, "devknowledge search -- --use_legacy_sql"},
      {{"search", "--use_legacy_sql=false"}, "devknowledge search -- --use_legacy_sql"},
      {{"search", "x", "--out-dir", "d"}, "--full"},
      {{"search", "x", "--endpoint", "ftp://127.0.0.1"}, "https://"},
      {{"get"}, "--from"},
      {{"-v", "search", "x"}, "command comes first"},
      {{"get", "a.test/tea", "--key", "k"}, "--key"},
      {{"cache", "purge"}, "size|clear"},
      {{"quota", "--store", "none"}, "--store none"},
      {{"emulator", folder.file("absent")}, "No such file"}};
  for (const auto& [words, message] : mistakes) EXPECT_THAT(run(words), fails(2, message));
  EXPECT_TRUE(service.requests().empty());
  EXPECT_THAT(output({"get", "--help"}), HasSubstr("--out-dir"));
  EXPECT_EQ(output({"help", "get"}), output({"get", "-h"}));
}

TEST_F(Tool, ABadKeyIsReportedOnceAndNeverShown) {
  key.set("wrong-secret");
  const Finished got = run({"get", "--from", "-", "--verbose"}, add_pages(100));
  EXPECT_THAT(got, fails(4, "API key"));
  EXPECT_EQ(got.err.find("devknowledge: The API key"), got.err.rfind("devknowledge: The API key"));
  EXPECT_THAT(got.err, Not(HasSubstr("wrong-secret")));
}

TEST_F(Tool, WithoutAKeyOnlyAnswersFail) {
  key.set(std::nullopt);
  EXPECT_THAT(run({"get", "a.test/tea"}), ::testing::FieldsAre(0, HasSubstr("Brew tea"), ""));
  EXPECT_THAT(run({"answer", "tea"}), fails(4, "DEVELOPERKNOWLEDGE_API_KEY"));
}

TEST_F(Tool, AKeyAmongTheArgumentsIsNeitherShownNorSent) {
  const std::string secret = "AIzaSECRET-0123456789abcdefghij";
  for (const Words& words : {Words{secret},
                             {"get", "a.test/tea", "--key=SECRET"},
                             {"quota", "--key", "SECRET"},
                             {"get", secret},
                             {"get", "--from", secret},
                             {"cache", "--store", secret},
                             {"cache", "--store", ":SECRET@localhost"}}) {
    EXPECT_THAT(run(words), ::testing::FieldsAre(2, "", Not(HasSubstr("SECRET"))));
  }
  EXPECT_TRUE(service.requests().empty());
}

TEST_F(Tool, AFlagCanBeSearchedFor) {
  output({"search", "--use_legacy_sql flag", "-n", "1"});
  output({"search", "--", "--use_legacy_sql"});
  EXPECT_EQ(std::get<SearchQuery>(service.requests().at(0).query).text, "--use_legacy_sql flag");
  EXPECT_EQ(std::get<SearchQuery>(service.requests().at(1).query).text, "--use_legacy_sql");
}

TEST_F(Tool, AQueryIsOneWhereverTheOptionsEnd) {
  const std::vector<std::pair<Words, std::string>> queries{
      {{"search", "bq", "--", "--dry_run"}, "bq --dry_run"},
      {{"search", "git", "-n", "1", "--", "-n", "--", "--help", "get"}, "git -n -- --help get"},
      {{"context", "bq", "--format json", "--"}, "bq --format json"},
      {{"search", "the", "++", "operator"}, "the ++ operator"}};
  for (const auto& [words, text] : queries) {
    output(words);
    EXPECT_EQ(std::get<SearchQuery>(service.requests().back().query).text, text);
  }
  EXPECT_EQ(output({"get", "a.test/tea", "--", "b.test/coffee"}),
            output({"get", "a.test/tea", "b.test/coffee"}));
}

TEST_F(Tool, ASourceMayBeOneProduct) {
  for (const char* page : {"d.test/sql", "d.test/sql/x", "d.test/sqlite/x"})
    service.add(page, "Brew");
  EXPECT_EQ(output({"search", "brew", "--source", "d.test/sql", "--fields", "parent"}),
            "1. https://d.test/sql\n\n2. https://d.test/sql/x\n");
}

TEST_F(Tool, AdviceNamesNoCppOption) {
  service.script(Fault::error({StatusCode::PermissionDenied, "It requires a quota project"}));
  EXPECT_THAT(run({"get", "a.test/tea", "-v"}).err,
              AllOf(HasSubstr("GOOGLE_CLOUD_QUOTA_PROJECT"), Not(HasSubstr("::"))));
  key.set(std::nullopt);
  const test::ScopedVariable file(
      "GOOGLE_APPLICATION_CREDENTIALS",
      folder.write(
          "c.json",
          R"({"type":"external_account","audience":"a","subject_token_type":"t","credential_source":{"executable":{}}})"));
  EXPECT_THAT(run({"get", "a.test/tea"}).err,
              AllOf(HasSubstr("not supported"), Not(HasSubstr("::"))));
}

TEST_F(Tool, QuotaAndNetworkFailuresHaveTheirOwnCodes) {
  service.script(Fault::error({StatusCode::ResourceExhausted, "Over the limit per day."}));
  EXPECT_THAT(run({"answer", "tea"}), fails(5, "per day"));
  service.script(Fault::stall());
  EXPECT_EQ(run({"get", "a.test/tea", "--timeout", "200ms"}).code, 6);
  const test::LoopbackPort closed;
  EXPECT_EQ(run({"get", "a.test/tea", "--endpoint", closed.url(), "--timeout", "0.5"}).code, 6);
}

TEST_F(Tool, OutputThatCannotBeWrittenIsAnError) {
  if (!std::filesystem::exists("/dev/full")) GTEST_SKIP();
  EXPECT_THAT(ToolProcess({"get", "a.test/tea"}, "", "/dev/full").wait(), fails(1, "No space"));
}

#if DEVKNOWLEDGE_TOOL_SQLITE
TEST_F(Tool, RunsShareTheCacheAndTheQuota) {
  const std::string page = output({"get", "a.test/tea"});
  EXPECT_EQ(output({"get", "a.test/tea"}), page);
  EXPECT_EQ(service.requests().size(), 1U);
  EXPECT_EQ(output({"get", "a.test/tea", "--refresh"}), page);
  EXPECT_THAT(output({"quota", "-f", "json"}),
              StartsWith(R"({"documents":{"used":2,"left":98,"limit":100,)"));
  EXPECT_THAT(output({"quota"}), HasSubstr("Answers a day                   0     50     50\n"));
  EXPECT_THAT(output({"cache"}), AllOf(StartsWith("1 result "), HasSubstr(folder.file("cache"))));
  EXPECT_THAT(output({"cache", "clear"}), StartsWith("Removed 1 result "));
  EXPECT_EQ(output({"cache", "size", "-f", "json"}), "{\"entries\":0,\"bytes\":0}\n");
}

TEST_F(Tool, ItsOwnCacheNeverStopsItAndCacheClearMendsThat) {
  const std::string file = folder.file("cache/devknowledge/store.sqlite");
  const auto fetches_with_one_line = [] {
    const Finished got = run({"get", "a.test/tea"});
    EXPECT_THAT(got,
                ::testing::FieldsAre(0, HasSubstr("Brew tea"), HasSubstr("without the store")));
    EXPECT_EQ(std::count(got.err.begin(), got.err.end(), '\n'), 1);
  };
  for (const unsigned part : {2U, 10'000U}) {
    output({"get", "--from", "-"}, add_pages(200) + "a.test/tea");
    std::filesystem::resize_file(file, std::filesystem::file_size(file) / part);
    fetches_with_one_line();
    EXPECT_THAT(run({"get", "a.test/tea", "--store", file}),
                fails(1, part == 2 ? "-wal and -shm" : "something else"));
    output({"cache", "clear"});
    EXPECT_EQ(run({"get", "a.test/tea"}).err, "");
  }
  cache.set(folder.write("a file, so no folder can be made", ""));
  fetches_with_one_line();
  cache.set(std::nullopt);
  const test::ScopedVariable home("HOME", std::nullopt);
  fetches_with_one_line();
}

TEST_F(Tool, AStoreFromAnEnvFileMakesNoStrayFile) {
  for (const char* none : {"\"none\"", "'none'\r", "None # for CI"}) {
    store.set(none);
    EXPECT_THAT(run({"cache"}), fails(2, "--store none"));
  }
  for (const char* unusable : {"$CACHE/store.db", "\"none", "localhost:6379"}) {
    store.set(unusable);
    EXPECT_THAT(run({"cache"}), fails(2, "DEVKNOWLEDGE_STORE"));
  }
}

TEST_F(Tool, AFileThatIsNotAStoreIsLeftAlone) {
  const std::string notes = folder.write("notes.txt", "my notes");
  EXPECT_THAT(run({"get", "a.test/tea", "--store", notes}), fails(1, "--store none"));
  EXPECT_EQ(file_text(notes), "my notes");
}
#endif

TEST_F(Tool, ARedisUrlsPasswordIsNeverShown) {
  const test::LoopbackPort closed;
  store.set("redis://:hunter2@" + closed.host());
  const Finished got = run({"cache"});
  EXPECT_THAT(got, DEVKNOWLEDGE_TOOL_REDIS ? fails(6, "Redis") : fails(2, "no Redis store"));
  EXPECT_THAT(got.err, Not(HasSubstr("hunter2")));
}

TEST_F(Tool, TheEmulatorSaysWhereItIsAndServesUntilStopped) {
  ToolProcess emulator({"emulator", "--timeout", "2m"});
  ASSERT_TRUE(eventually([&] { return emulator.out().ends_with('\n'); }));
  const std::string line = emulator.out();
  ASSERT_THAT(line, ::testing::MatchesRegex("export DEVELOPERKNOWLEDGE_ENDPOINT=http://127.0.0.1:"
                                            "[0-9]+ DEVELOPERKNOWLEDGE_API_KEY=test-key\n"));
  const std::string url = line.substr(line.find("http"), line.rfind(' ') - line.find("http"));
  EXPECT_THAT(output({"search", "--full", "create a bucket", "--endpoint", url}),
              HasSubstr("## Bucket names"));
  // Wine turns SIGINT into Ctrl-C, and has no counterpart of SIGTERM.
  EXPECT_EQ(emulator.stop(windows_tool() != nullptr ? SIGINT : SIGTERM).code, 0);
}

TEST_F(Tool, OfflineServesTheStoreAndSaysHowOld) {
  if (!DEVKNOWLEDGE_TOOL_SQLITE) GTEST_SKIP() << "This build has no default store.";
  const std::string page = output({"get", "a.test/tea"});
  EXPECT_THAT(run({"get", "a.test/tea", "--offline"}),
              ::testing::FieldsAre(0, page, HasSubstr("is a copy from ")));
  EXPECT_THAT(run({"get", "b.test/coffee", "a.test/tea", "--offline"}),
              ::testing::FieldsAre(6, HasSubstr(page), HasSubstr("no copy is cached")));
  EXPECT_EQ(service.requests().size(), 1U);
}

TEST_F(Tool, AJsonListNamesWhatFailed) {
  EXPECT_THAT(run({"get", "a.test/tea", "a.test/none", "-f", "json"}).out,
              HasSubstr(R"(],"failed":[{"name":"documents/a.test/none","code":"NOT_FOUND")"));
}

TEST_F(Tool, TheQuotaMayComeFromAVariable) {
  test::ScopedVariable quota{"DEVKNOWLEDGE_QUOTA", "many"};
  EXPECT_THAT(run({"get", "a.test/tea"}), fails(2, "DEVKNOWLEDGE_QUOTA"));
  quota.set("1");
  EXPECT_THAT(run({"get", "--from", "-", "--timeout", "1s"}, add_pages(40)), fails(5, "quota"));
}

}  // namespace
}  // namespace devknowledge::tool
