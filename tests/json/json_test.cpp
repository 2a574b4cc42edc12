#include "devknowledge/json.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/detail/json/json_value.hpp"

namespace devknowledge {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view full_chunk =
    R"({"parent":"documents/h/a","id":"c1","content":"x\u0000é\n","document":{"name":"documents/h/a",)"
    R"("uri":"https://h/a","content":"c","description":"d","dataSource":"h","title":"t",)"
    R"("updateTime":"2026-01-02T03:04:05.120Z","view":"DOCUMENT_VIEW_FULL","contentLengthBytes":7},)"
    R"("relevanceScore":0.25})";

TEST(Json, EveryFieldSurvivesInTheServicesSpelling) {
  const DocumentChunk chunk = from_json<DocumentChunk>(full_chunk).value();
  EXPECT_EQ(chunk.content, std::string("x\0é\n", 5));
  EXPECT_EQ(chunk.document.view, DocumentView::Full);
  EXPECT_EQ(chunk.document.update_time, Timestamp(1767323045120ms));
  EXPECT_EQ(to_json(chunk), full_chunk);
}

TEST(Json, AcceptsEveryProto3Form) {
  const Document document =
      from_json<Document>(R"({"data_source":"\u003c\ud83d\ude00","title":null,"view":1,"new":[{}],
                              "content_length_bytes":"12","updateTime":"1970-01-01T01:00:01+01:00"})")
          .value();
  EXPECT_EQ(document, (Document{.data_source = "<😀",
                                .update_time = Timestamp(1s),
                                .view = DocumentView::Basic,
                                .content_length_bytes = 12}));
  EXPECT_EQ(from_json<Document>(R"({"view":"DOCUMENT_VIEW_FUTURE"})").value(), Document());
  const auto score = [](const std::string& text) {
    return from_json<DocumentChunk>(R"({"relevanceScore":)" + text + '}').value().relevance_score;
  };
  EXPECT_EQ(score("1"), 1);
  EXPECT_EQ(score("0"), 0);
  EXPECT_EQ(score(R"("5e-1")"), 0.5);
  EXPECT_TRUE(std::isnan(score(R"("NaN")").value_or(0)));
}

TEST(Json, NamesTheFieldOfAWrongShape) {
  EXPECT_THAT(from_json<SearchPage>(R"({"results":[{"document":{"title":3}}]})").status().message(),
              ::testing::HasSubstr("results.document.title"));
  for (const char* text : {"", "[]", "{", R"({"contentLengthBytes":3e10})", R"({"view":[]})",
                           R"({"contentLengthBytes":1.5})", R"({"updateTime":"today"})"}) {
    EXPECT_EQ(from_json<Document>(text).status().code(), StatusCode::InvalidArgument) << text;
  }
}

TEST(Json, WritesBadBytesWithoutThrowing) {
  EXPECT_EQ(to_json(Document{.title = "caf\xE9"}), "{\"title\":\"caf\xEF\xBF\xBD\"}");
}

TEST(Citations, AreSafeWithAnyOffsetsAndIndexes) {
  const Answer answer =
      from_json<Answer>(R"({"answerText":"aé€z","citations":[{"endIndex":3,"sources":[{},
        {"referenceIndex":1},{"referenceIndex":-1}]}],
        "references":[{"documentReference":{"documentChunk":{"parent":"p"}}}]})")
          .value();
  EXPECT_EQ(answer.cited_text(answer.citations[0]), "aé");
  EXPECT_THAT(answer.sources(answer.citations[0]),
              ::testing::ElementsAre(DocumentChunk{.parent = "p"}));
  EXPECT_EQ(answer.cited_text({2, 4}), "é€");
  EXPECT_EQ(answer.cited_text({-9, 900}), "aé€z");
  EXPECT_EQ(answer.cited_text({5, 2}), "");
  EXPECT_EQ(answer.cited_text({70, 90}), "");
}

TEST(Times, KeepEveryDigitAndRefuseNonsense) {
  for (const char* text :
       {"2026-02-28T23:59:59Z", "1969-12-31T23:59:59.000000001Z", "2024-02-29T00:00:00.000010Z"}) {
    EXPECT_EQ(format_timestamp(parse_timestamp(text).value()), text);
  }
  for (const char* text : {"2026-02-30T00:00:00Z", "2026-01-01T24:00:00Z", "2026-01-01T00:00:00",
                           "2026-01-01", "2026-01-01T00:00:00.Z", "2026-01-01T00:00:00Zx"}) {
    EXPECT_EQ(parse_timestamp(text), std::nullopt) << text;
  }
  EXPECT_EQ(format_timestamp(parse_timestamp("0001-01-01T00:00:00Z").value()),
            "1678-01-01T00:00:00Z");
}

std::string verdict(const Result<detail::Json>& json) {
  return json ? dump_json(*json) : json.status().to_string();
}

TEST(Tokenizers, AgreeOnGoodAndMalformedText) {
  std::vector<std::string> texts{"",
                                 "\xEF\xBB\xBF{}",
                                 "1e999",
                                 "-0",
                                 "-0.0",
                                 "18446744073709551615",
                                 "123456789012345678901234",
                                 R"("\ud800")",
                                 R"("\udc00")",
                                 "\"\xC0\x80\"",
                                 R"({"a":1,"a":2})",
                                 "{} x",
                                 "[1,]",
                                 "01",
                                 std::string("{}\0", 3),
                                 std::string(64, '[') + std::string(64, ']'),
                                 std::string(65, '[') + std::string(65, ']'),
                                 std::string(100'000, '[')};
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    std::string& text = texts.emplace_back(full_chunk);
    text[random() % text.size()] = static_cast<char>(random());
    if (i % 4 == 0) text.erase(random() % text.size(), random() % 9);
  }
  for (const std::string& text : texts) {
    ASSERT_EQ(verdict(detail::parse_json(text)), verdict(detail::parse_json_portably(text)))
        << text;
  }
}

TEST(Tokenizers, StopAtTheLimitsOfDepthAndValues) {
  const auto nested = [](std::size_t n) { return std::string(n, '[') + std::string(n, ']'); };
  EXPECT_TRUE(detail::parse_json(nested(64)).ok());
  EXPECT_EQ(detail::parse_json(nested(65)).status().details().origin, Origin::ReplyLimit);
  std::string many = "[0";
  for (std::size_t i = 2; i < detail::max_json_values; ++i) many += ",0";
  EXPECT_TRUE(detail::parse_json(many + ']').ok());
  EXPECT_EQ(detail::parse_json(many + ",0]").status().details().origin, Origin::ReplyLimit);
}

TEST(ErrorBodies, KeepEveryDetail) {
  const Status status =
      detail::read_http_error({429, {}, R"([{"error":{"status":"ABORTED","message":"m",
    "details":[{"@type":"x.ErrorInfo","reason":"R","domain":"d","metadata":{"k":"v"}},
      {"@type":"x.RetryInfo","retryDelay":"1.5s"},
      {"@type":"x.QuotaFailure","violations":[{"quotaId":"q","quotaValue":"9"}]},
      {"@type":"x.BadRequest","fieldViolations":[{"field":"f"}]},
      {"@type":"x.Help","links":[{"url":"u"}]},{"@type":"x.ResourceInfo","resourceName":"n"},
      {"@type":"x.RequestInfo","requestId":"i"},{"@type":"x.LocalizedMessage","message":"l"},7]}}])"},
                              {});
  const StatusDetails& details = status.details();
  EXPECT_EQ(status.to_string(), "ABORTED: m");
  EXPECT_EQ(status.http_status(), 429);
  EXPECT_EQ(status.retry_after(), 1500ms);
  EXPECT_EQ(details.quota_violations.at(0).limit, 9);
  EXPECT_EQ(status.reason() + details.domain + std::string(status.metadata("k")) +
                details.field_violations.at(0).field + details.help.at(0).url +
                details.resource_name + details.request_id + details.localized_message,
            "Rdvfunil");
}

TEST(Result, OnlyValueThrows) {
  const Result<int> failed = Status(StatusCode::NotFound, "gone");
  EXPECT_THROW(static_cast<void>(failed.value()), StatusError);
  EXPECT_EQ(Result<int>(Status()).status().code(), StatusCode::Internal);
}

}  // namespace
}  // namespace devknowledge
