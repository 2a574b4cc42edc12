#include "devknowledge/classifier.hpp"

#include <gtest/gtest.h>

#include <array>

namespace devknowledge {
namespace {

struct CodeRow {
  int number;
  const char* name;
  int http;
  Retry retry;
};

constexpr std::array<CodeRow, 17> code_rows{{
    {0, "OK", 200, Retry::No},
    {1, "CANCELLED", 499, Retry::No},
    {2, "UNKNOWN", 500, Retry::No},
    {3, "INVALID_ARGUMENT", 400, Retry::No},
    {4, "DEADLINE_EXCEEDED", 504, Retry::WithLongerTimeout},
    {5, "NOT_FOUND", 404, Retry::No},
    {6, "ALREADY_EXISTS", 409, Retry::No},
    {7, "PERMISSION_DENIED", 403, Retry::No},
    {8, "RESOURCE_EXHAUSTED", 429, Retry::WithBackoff},
    {9, "FAILED_PRECONDITION", 400, Retry::No},
    {10, "ABORTED", 409, Retry::No},
    {11, "OUT_OF_RANGE", 400, Retry::No},
    {12, "UNIMPLEMENTED", 501, Retry::No},
    {13, "INTERNAL", 500, Retry::No},
    {14, "UNAVAILABLE", 503, Retry::WithBackoff},
    {15, "DATA_LOSS", 500, Retry::No},
    {16, "UNAUTHENTICATED", 401, Retry::No},
}};

static_assert(classify_http(429) == Retry::WithBackoff);
static_assert(classify_grpc("DEADLINE_EXCEEDED") == Retry::WithLongerTimeout);
static_assert(classify_grpc(5) == Retry::No);
static_assert(classify_curl(7) == Retry::WithBackoff);

TEST(Classifier, KnowsEveryCodeByNumberNameAndHttpStatus) {
  for (const CodeRow& row : code_rows) {
    SCOPED_TRACE(row.name);
    const StatusCode code = code_from_grpc(row.number);
    EXPECT_EQ(to_string(code), row.name);
    EXPECT_EQ(detail::code_from_name(row.name), code);
    EXPECT_EQ(to_http_status(code), row.http);
    EXPECT_EQ(classify_grpc(row.number), row.retry);
    EXPECT_EQ(classify_grpc(row.name), row.retry);
    EXPECT_EQ(classify_http(row.http), row.retry);
    EXPECT_EQ(classify(Status(code, "text")), row.retry);
  }
}

TEST(Classifier, RetriesOnlyFiveHttpStatuses) {
  for (int status = -1; status < 1000; ++status) {
    const Retry expected = status == 408 || status == 504 ? Retry::WithLongerTimeout
                           : status == 429 || status == 502 || status == 503 ? Retry::WithBackoff
                                                                             : Retry::No;
    EXPECT_EQ(classify_http(status), expected) << status;
  }
}

TEST(Classifier, TakesStrangeCodesAsUnknown) {
  EXPECT_EQ(code_from_grpc(17), StatusCode::Unknown);
  EXPECT_EQ(code_from_grpc(-1), StatusCode::Unknown);
  EXPECT_EQ(detail::code_from_name("unavailable"), std::nullopt);
  EXPECT_EQ(classify_grpc("FUTURE"), Retry::No);
}

Status refusal(StatusDetails details, std::string message = "Quota exceeded.") {
  if (details.origin == Origin::Client) details.origin = Origin::Service;
  return {StatusCode::ResourceExhausted, std::move(message), std::move(details)};
}

TEST(Classifier, FindsADailyQuotaWhereverThePeriodIsStated) {
  for (const Status& status : {refusal({.quota_violations = {{.id = "AnswersPerDayPerProject"}}}),
                               refusal({.metadata = {{"quota_unit", "1/d/{project}"}}}),
                               refusal({.metadata = {{"quota_limit", "ReadsPerDayPerProject"}}}),
                               refusal({.reason = "dailyLimitExceeded"}),
                               refusal({}, "Over the limit 'Reads per day'.")}) {
    EXPECT_EQ(cause_of(status), Cause::DailyQuota);
    EXPECT_EQ(classify(status), Retry::No);
  }
}

TEST(Classifier, TrustsFieldsOverProse) {
  const Status status = refusal({.quota_violations = {{.id = "AnswersPerMinutePerProject"}}},
                                "You may make 50 requests per day.");
  EXPECT_EQ(cause_of(status), Cause::RateLimit);
}

TEST(Classifier, RetriesARateLimitSentAs403) {
  for (const char* reason : {"RATE_LIMIT_EXCEEDED", "rateLimitExceeded", "userRateLimitExceeded"}) {
    EXPECT_EQ(classify(Status(StatusCode::PermissionDenied, "", {.reason = reason})),
              Retry::WithBackoff);
  }
}

TEST(Classifier, SeesCredentialsAndSetupBehindOtherCodes) {
  EXPECT_EQ(cause_of(Status(StatusCode::InvalidArgument, "", {.reason = "API_KEY_INVALID"})),
            Cause::Credentials);
  EXPECT_EQ(cause_of(Status(StatusCode::InvalidArgument, "API key not valid.",
                            {.origin = Origin::Service})),
            Cause::Credentials);
  EXPECT_EQ(cause_of(Status(StatusCode::NotFound, "", {.reason = "SERVICE_DISABLED"})),
            Cause::Permission);
  EXPECT_EQ(
      cause_of(Status(StatusCode::PermissionDenied, "", {.reason = "API_KEY_SERVICE_BLOCKED"})),
      Cause::Permission);
}

TEST(Classifier, KeepsLocalLimitsAndTokenServersApartFromQuota) {
  EXPECT_EQ(cause_of(refusal({.origin = Origin::ReplyLimit})), Cause::ReplyLimit);
  EXPECT_EQ(cause_of(refusal({.origin = Origin::Credentials})), Cause::Outage);
}

}  // namespace
}  // namespace devknowledge
