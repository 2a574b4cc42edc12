// status_from_http() beside a client that gets the same reply.

#include <tuple>

#include "support/rig.hpp"

namespace devknowledge::test {
namespace {

std::string error_body(const std::string& status, const std::string& message,
                       const std::string& details = "") {
  return R"({"error":{"status":")" + status + R"(","message":")" + message + R"(","details":[)" +
         details + "]}}";
}

std::string rpc_detail(const std::string& type, const std::string& members) {
  return R"({"@type":"type.googleapis.com/google.rpc.)" + type + "\"," + members + '}';
}

std::string error_info(const std::string& reason, const std::string& metadata = "") {
  return rpc_detail("ErrorInfo", R"("domain":"googleapis.com","reason":")" + reason +
                                     R"(","metadata":{)" + metadata + '}');
}

std::string spent_day() {
  return error_body("RESOURCE_EXHAUSTED", "Spent.",
                    rpc_detail("QuotaFailure", R"("violations":[{"quotaId":"AnswersPerDay"}])") +
                        ',' + rpc_detail("RetryInfo", R"("retryDelay":"3s")"));
}

std::string spent_window() {
  const auto start = Clock().wall_time().time_since_epoch() / 1s - 20;
  return error_body(
      "RESOURCE_EXHAUSTED", "Spent.",
      error_info("RATE_LIMIT_EXCEEDED", R"("window_start_time":")" + std::to_string(start) + '"'));
}

std::vector<HttpResponse> many_replies() {
  const std::vector<std::string> bodies{
      "",
      "<html>\x1b[31m\xff\nBad gateway</html>",
      std::string(5000, 'x'),
      R"({"error":{"errors":[{"reason":"dailyLimitExceeded"}],"code":403}})",
      '[' + error_body("ABORTED", "In a list.") + ']',
      error_body("NOT_FOUND", "Gone.", rpc_detail("ResourceInfo", R"("resourceName":"a/b")")),
      error_body("INVALID_ARGUMENT", "Bad key.", error_info("API_KEY_INVALID")),
      error_body("INVALID_ARGUMENT", "Bad field.",
                 rpc_detail("BadRequest", R"("fieldViolations":[{"field":"filter"}])")),
      error_body("NOT_FOUND", "Not enabled.", error_info("SERVICE_DISABLED")),
      error_body("PERMISSION_DENIED", "Slow down.", error_info("RATE_LIMIT_EXCEEDED")),
      error_body("UNAVAILABLE", "Later.", rpc_detail("RetryInfo", R"("retryDelay":"1.5s")")),
      spent_day(),
      spent_window()};
  const std::vector<Headers> heads{{},
                                   {{"Retry-After", "7"}},
                                   {{"RETRY-AFTER-MS", "2500"}},
                                   {{"Date", "Fri, 15 Jan 2027 12:00:00 GMT"},
                                    {"retry-after", "Fri, 15 Jan 2027 12:00:30 GMT"}}};
  std::vector<HttpResponse> replies;
  for (const std::string& body : bodies) {
    for (const int status : {302, 400, 401, 403, 404, 407, 429, 500, 503, 504}) {
      replies.push_back({status, heads[replies.size() % heads.size()], body});
    }
  }
  replies.push_back({200, {}, spent_day()});
  return replies;
}

// The error of one search, on a fake clock that starts at the real time.
Status seen_by_client(const Fault& fault, const std::string& query = "widget") {
  const testing::FakeService service(
      {.clock = std::make_shared<testing::FakeClock>(Clock().wall_time()),
       .built_in_corpus = false});
  service.script(fault);
  return Client(service.client_options())
      .search_page(query, CallOptions().retry(no_retry))
      .status();
}

auto facts_of(const Status& status) {
  const StatusDetails& all = status.details();
  return std::tuple(status.code(), cause_of(status), classify(status), all.origin, all.http_status,
                    all.reason, all.domain, all.metadata, all.quota_violations.size(),
                    all.field_violations.size(), all.resource_name, all.server_text, all.shortened,
                    all.retry_after.has_value());
}

// Without the sentence on the credential, and without a wait that the real clock shortens.
std::string lasting_text(const Status& status) {
  std::string text = status.message().substr(0, status.message().find(" The credential came"));
  text = text.substr(0, text.find(" The quota returns in"));
  return text.substr(0, text.find_last_not_of('.') + 1);
}

TEST(StatusFromHttp, IsTheErrorThatAClientBuilds) {
  for (const HttpResponse& reply : many_replies()) {
    SCOPED_TRACE(std::to_string(reply.status) + ' ' + reply.body.substr(0, 200));
    const Status own = status_from_http(reply.status, reply.headers, reply.body);
    const Status clients = seen_by_client(Fault::raw(reply));
    EXPECT_EQ(facts_of(own), facts_of(clients));
    EXPECT_EQ(lasting_text(own), lasting_text(clients));
    const Duration apart = own.retry_after().value_or(0s) - clients.retry_after().value_or(0s);
    EXPECT_LT(std::chrono::abs(apart), cause_of(own) == Cause::Outage ? 1ns : 5s);
  }
}

TEST(StatusFromHttp, ASuccessIsOkWhateverItsBody) {
  for (const char* body : {"", "{}", "\x89PNG \"error\"", R"({"title":"error"})"}) {
    EXPECT_TRUE(status_from_http(200, {}, body).ok()) << body;
  }
}

TEST(StatusFromHttp, TheRetryLoopWaitsForAWindowButNotForADay) {
  const auto clock = std::make_shared<testing::FakeClock>(Clock().wall_time());
  std::vector<std::string> bodies{spent_day(), spent_window()};
  const auto attempt = [&] {
    Status status = status_from_http(429, {}, bodies.back());
    if (bodies.size() > 1) bodies.pop_back();
    return status;
  };
  const Status last = retry(attempt, {.clock = clock});
  EXPECT_EQ(last.attempts(), 2);
  EXPECT_EQ(last.stop_reason(), StopReason::DailyQuota);
  EXPECT_GT(clock->elapsed(), 30s);
}

TEST(StatusFromHttp, AClientThatGetsItFromATransportStillKnowsTheQueryAndTheKey) {
  class Failing final : public Transport {
   public:
    Failing(Runtime& runtime, Status error) : runtime_(runtime), error_(std::move(error)) {}
    Capabilities capabilities() const override { return {}; }
    Pending send(const Attempt& /*attempt*/, std::function<void(Outcome)> done) override {
      return runtime_.soon([this, done] { done({error_}); });
    }

   private:
    Runtime& runtime_;
    Status error_;
  };
  const std::string quoting = error_body("INVALID_ARGUMENT", "Bad query: 'API key'");
  const std::string key_at_the_cut = error_body("INTERNAL", std::string(995, 'x') + "test-key");
  for (const std::string& body : {quoting, key_at_the_cut, spent_day()}) {
    ClientOptions options = Rig(0).options;
    options.clock = nullptr;
    options.transport = [&body](Runtime& runtime, const Connection& /*connection*/) {
      return Result<std::unique_ptr<Transport>>(
          std::make_unique<Failing>(runtime, status_from_http(400, {}, body)));
    };
    const Status carried = Client(options).search_page("API key").status();
    const Status direct = seen_by_client(raw(400, body), "API key");
    EXPECT_EQ(facts_of(carried), facts_of(direct));
    EXPECT_EQ(carried.message(), direct.message());
  }
}

}  // namespace
}  // namespace devknowledge::test
