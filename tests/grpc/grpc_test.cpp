#include "devknowledge/grpc.hpp"

#include <gmock/gmock.h>
#include <grpcpp/support/status.h>
#include <gtest/gtest.h>

#include <future>
#include <optional>
#include <string>

#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/devknowledge.hpp"
#include "http/built_in_root.hpp"
#include "support/child_process.hpp"
#include "support/grpc_server.hpp"
#include "support/mock_server.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::test {
namespace {

using testing::FakeService;
using testing::Fault;
using ::testing::HasSubstr;
using namespace std::chrono_literals;
using namespace std::string_literals;

class Grpc : public ::testing::Test {
 protected:
  std::string header(std::size_t request, std::string_view key) const {
    return std::string(HttpResponse{.headers = service.requests().at(request).headers}.header(key));
  }
  GrpcServer tls_server(const MockCertificate& certificate) const {
    return GrpcServer(
        service, {.certificate_file = certificate.ca_file(), .key_file = certificate.key_file()});
  }

  const FakeService service;
  const std::string name = service.add("example.test/a b", "Otters.");
  const CallOptions once = CallOptions().retry(no_retry).cache(CacheMode::Bypass);
};

TEST_F(Grpc, CallsCarryThePathRoutingMaskDeadlineAndUserAgent) {
  const GrpcServer server(service);
  ClientOptions options = server.client_options();
  options.user_agent = "my-tool/2";
  options.api_version = ApiVersion::V1Alpha;
  const DocumentMask mask{fields::document.name, fields::document.update_time};
  ASSERT_TRUE(Client(options).get(GetRequest(name).fields(mask)).ok());
  EXPECT_EQ(header(0, ":path"),
            "/google.developers.knowledge.v1alpha.DeveloperKnowledge/GetDocument");
  EXPECT_EQ(header(0, "x-goog-request-params"), "name=documents%2Fexample.test%2Fa%20b");
  EXPECT_EQ(header(0, "x-goog-fieldmask"), "name,update_time");
  EXPECT_THAT(header(0, "user-agent"), ::testing::StartsWith("my-tool/2 devknowledge"));
  EXPECT_THAT(std::stoi(header(0, "grpc-timeout")),
              ::testing::AllOf(::testing::Gt(0), ::testing::Le(31'000)));

  const std::string other = service.add("example.test/b", "More.");
  ASSERT_TRUE(Client(server.client_options())
                  .batch_get(BatchGetRequest({name, other}).fields(mask))[0]
                  .ok());
  EXPECT_EQ(header(1, ":path"),
            "/google.developers.knowledge.v1.DeveloperKnowledge/BatchGetDocuments");
  EXPECT_EQ(header(1, "x-goog-fieldmask"), "documents.name,documents.update_time");
}

TEST_F(Grpc, TheLongestTimeoutAndTheLargestLimitDoNotOverflow) {
  const GrpcServer server(service);
  ClientOptions options = server.client_options();
  options.attempt_timeout = Duration::max();
  options.max_reply_bytes = SIZE_MAX;
  EXPECT_TRUE(Client(options).get(name).ok());
}

TEST_F(Grpc, TlsIsVerifiedAgainstTheCaFile) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  EXPECT_EQ(Client(server.client_options()).get(name).value().content, "Otters.");
}

TEST_F(Grpc, AFailedVerificationIsNotRetriedAndNamesTheCaFile) {
  const MockCertificate misnamed("DNS:other.test");
  const MockCertificate stranger;
  const GrpcServer server = tls_server(misnamed);
  for (const std::string& file : {misnamed.ca_file(), stranger.ca_file()}) {
    ClientOptions options = server.client_options();
    options.ca_file = file;
    const Status status = Client(options).get(name).status();
    EXPECT_EQ(status.code(), StatusCode::FailedPrecondition) << status.message();
    EXPECT_EQ(status.attempts(), 1);
    EXPECT_THAT(status.message(), HasSubstr(file));
  }
  EXPECT_EQ(service.requests().size(), 0U);
}

TEST_F(Grpc, ACaFileWithoutACertificateIsNotReplacedByOtherRoots) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  const TempFolder folder;
  for (const std::string& file :
       {folder.file("absent"), folder.write("empty", ""),
        folder.write("broken", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")}) {
    ClientOptions options = server.client_options();
    options.ca_file = file;
    const Status status = Client(options).get(name).status();
    EXPECT_EQ(classify(status), Retry::No) << status.to_string();
    EXPECT_THAT(status.message(), HasSubstr(file));
  }
}

TEST_F(Grpc, RootsComeFromAHashedFolderOrFromGrpcsOwnVariable) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  ClientOptions options = server.client_options();
  options.ca_file.clear();
  for (const auto& [setting, value] :
       {std::pair("SSL_CERT_DIR", certificate.ca_folder()),
        {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", certificate.ca_file()}}) {
    const ScopedVariable variable(setting, value);
    EXPECT_TRUE(Client(options).get(name).ok()) << setting;
  }
}

TEST_F(Grpc, TheOptionShutsOutLibcurlsBuiltInFolder) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  const BuiltInRoot planted(certificate);
  ClientOptions options = server.client_options();
  options.ca_file.clear();
  EXPECT_EQ(Client(options).get(name).ok(), planted.exists());
  options.ca_file = detail::system_roots_file();
  EXPECT_EQ(Client(options).get(name).status().code(), StatusCode::FailedPrecondition);
}

TEST_F(Grpc, IsGivenNothingThatMakesItLogAProxysPassword) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  const LoopbackPort closed;
  const TempFolder folder;
  const std::string broken =
      folder.write("broken", "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n");
  const std::string proxy = "http://user:hunter2@" + closed.host();
  for (const auto& [roots, url] :
       {std::pair(broken, proxy), {certificate.ca_file(), '"' + proxy + '"'}}) {
    const ScopedVariable variable("https_proxy", url);
    ClientOptions options = server.client_options();
    options.ca_file = roots;
    options.proxy = std::nullopt;
    ::testing::internal::CaptureStderr();
    const Status status = Client(options).get(name, once).status();
    EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
    EXPECT_EQ(classify(status), Retry::No);
    EXPECT_THAT(status.message(), ::testing::Not(HasSubstr("hunter2")));
  }
}

TEST_F(Grpc, TheNextAttemptConnectsAtOnceAfterAnOutage) {
  std::optional<GrpcServer> server(service);
  const int port = server->port();
  const Client client(server->client_options());
  ASSERT_TRUE(client.get(name, once).ok());
  server.reset();
  const Status status = client.get(name, CallOptions().cache(CacheMode::Bypass)).status();
  EXPECT_EQ(status.code(), StatusCode::Unavailable);
  EXPECT_EQ(status.details().origin, Origin::Connection);
  EXPECT_EQ(status.attempts(), 5);
  server.emplace(service, GrpcServerOptions{.port = port});
  EXPECT_TRUE(client.get(name, once).ok());
}

// A server in this process would read the client's socket for it.
TEST_F(Grpc, AConnectionThatClosedWhileIdleIsNotUsed) {
  ChildProcess first({SERVER_PROGRAM, "0"});
  const std::string port = first.read_line();
  const Client client({.credentials = Credentials::api_key("test-key"),
                       .endpoint = "http://127.0.0.1:" + port,
                       .transport = grpc_transport()});
  ASSERT_TRUE(client.search_page("bucket", once).ok());
  first.finish();
  const ChildProcess second({SERVER_PROGRAM, port});
  ASSERT_EQ(second.read_line(), port);
  EXPECT_EQ(client.search_page("bucket", once).status().to_string(), "OK");
}

TEST_F(Grpc, AChildCannotUseTheGrpcThatItsParentHasRunning) {
  const ChildProcess server({SERVER_PROGRAM, "0"});
  const ClientOptions options{.credentials = Credentials::api_key("test-key"),
                              .endpoint = "http://127.0.0.1:" + server.read_line(),
                              .transport = grpc_transport()};
  const Client parent(options);
  ASSERT_TRUE(parent.search_page("bucket", once).ok());
  const auto in_child = [&] {
    const Client child(options);
    std::fputs(child.search_page("bucket", once).status().to_string().c_str(), stderr);
    std::_Exit(0);
  };
  EXPECT_EXIT(in_child(), ::testing::ExitedWithCode(0), "FAILED_PRECONDITION.*fork");
  EXPECT_TRUE(parent.search_page("bucket", once).ok());
}

TEST_F(Grpc, AStalledCallHoldsUpNeitherOtherCallsNorItsOwnStop) {
  const GrpcServer server(service);
  std::promise<void> arrived;
  service.on_request([&](const Query& query) {
    if (!std::holds_alternative<AnswerQuery>(query)) return Fault();
    arrived.set_value();
    return Fault::stall();
  });
  const Client client(server.client_options());
  std::stop_source stop;
  Future<Answer> answer = client.answer_async("otters", CallOptions().stop_token(stop.get_token()));
  arrived.get_future().wait();
  // More would be paced, and the fake clock stands still during the stall.
  for (int i = 0; i < 8; ++i) EXPECT_TRUE(client.get(name, once).ok());
  stop.request_stop();
  EXPECT_EQ(answer.get().status().code(), StatusCode::Cancelled);
}

TEST_F(Grpc, AConnectionLostInACallMayHaveCarriedIt) {
  std::optional<GrpcServer> server(service);
  std::promise<void> arrived;
  service.on_request([&](const Query&) {
    arrived.set_value();
    return Fault::stall();
  });
  const Client client(server->client_options());
  Future<Answer> answer = client.answer_async("otters", once);
  arrived.get_future().wait();
  server.reset();
  const Status status = answer.get().status();
  EXPECT_EQ(status.code(), StatusCode::Unavailable) << status.message();
  EXPECT_EQ(status.details().origin, Origin::Network);
}

TEST_F(Grpc, TheProxyIsUsedAndItsRefusalIsFinal) {
  const MockCertificate certificate;
  const GrpcServer server = tls_server(certificate);
  const MockServer proxy(replying(407));
  ClientOptions options = server.client_options();
  options.proxy = "user:hunter2@" + proxy.host();
  const Status status = Client(options).get(name).status();
  EXPECT_EQ(status.code(), StatusCode::FailedPrecondition) << status.message();
  EXPECT_THAT(status.message(),
              ::testing::AllOf(HasSubstr("407"), ::testing::Not(HasSubstr("hunter2"))));
  EXPECT_EQ(proxy.requests().at(0).method + " https://" + proxy.requests().at(0).target,
            "CONNECT " + server.url());
  EXPECT_EQ(proxy.requests().at(0).header("proxy-authorization"), "Basic dXNlcjpodW50ZXIy");

  options.proxy = "socks5://" + proxy.host();
  EXPECT_EQ(Client(options).status().code(), StatusCode::Unimplemented);
  EXPECT_EQ(service.requests().size(), 0U);
}

TEST_F(Grpc, TheProxyVariableAppliesOnlyToTlsAndCanBeOverruled) {
  const MockServer proxy(replying(503));
  const ScopedVariable variable("https_proxy", proxy.url());
  const MockCertificate certificate;
  const GrpcServer secure = tls_server(certificate);
  const GrpcServer plain(service);
  const auto code = [this](const GrpcServer& server, std::optional<std::string> setting) {
    ClientOptions options = server.client_options();
    options.proxy = std::move(setting);
    return Client(options).get(name, once).status().code();
  };
  EXPECT_EQ(code(secure, std::nullopt), StatusCode::Unavailable);
  EXPECT_EQ(code(secure, ""), StatusCode::Ok);
  EXPECT_EQ(code(plain, std::nullopt), StatusCode::Ok);
}

TEST_F(Grpc, MetadataOutsideAsciiIsAnErrorAndNotAnAbort) {
  const GrpcServer server(service);
  ClientOptions options = server.client_options();
  options.quota_project = "projét";
  EXPECT_EQ(Client(options).get(name).status().code(), StatusCode::InvalidArgument);
}

TEST_F(Grpc, AReplyThatIsNoMessageIsAnErrorAndUnknownPartsAreNot) {
  const GrpcServer server(service);
  const Client client(server.client_options());
  service.script(Fault::raw({200, {}, "\xff\xff\xff"}));
  EXPECT_EQ(client.get(name).status().details().origin, Origin::Reply);
  // The name, view 99 and a field 15.
  service.script(
      Fault::raw({200, {}, "\x0a"s + static_cast<char>(name.size()) + name + "\x40\x63\x78\x01"}));
  EXPECT_EQ(client.get(name).value(), Document{.name = name});
}

TEST_F(Grpc, ALargeErrorKeepsItsDetails) {
  const GrpcServer server(service);
  service.script(Fault::error({StatusCode::PermissionDenied,
                               "No.",
                               {.reason = "WHY", .localized_message = std::string(20'000, 'x')}}));
  EXPECT_EQ(Client(server.client_options()).get(name).status().reason(), "WHY");
}

TEST_F(Grpc, DroppingTheClientInsideACallbackIsSafe) {
  const GrpcServer server(service);
  service.script(Fault::delay(20ms));
  std::promise<bool> ended;
  auto client = std::make_shared<std::optional<Client>>(Client(server.client_options()));
  Future<Document> page = (*client)->get_async(name);
  page.then([&ended, client](const Result<Document>& result) {
    client->reset();
    ended.set_value(result.ok());
  });
  EXPECT_TRUE(ended.get_future().get());
}

TEST(GrpcStatus, KeepsEveryCodeAndItsMessage) {
  EXPECT_TRUE(to_status(::grpc::Status::OK).ok());
  for (int number = 1; number <= 16; ++number) {
    const Status status = to_status({static_cast<::grpc::StatusCode>(number), "Why."});
    EXPECT_EQ(status.code(), code_from_grpc(number));
    EXPECT_EQ(status.message(), "Why.");
    EXPECT_EQ(classify(status), classify_grpc(number));
  }
}

TEST(GrpcStatus, ReadsDetailsAndOutlivesBrokenOnes) {
  // A google.rpc.Status with one RetryInfo of 3 seconds.
  const std::string bytes =
      "\x1a\x30\x0a\x28type.googleapis.com/google.rpc.RetryInfo\x12\x04\x0a\x02\x08\x03";
  EXPECT_EQ(to_status({::grpc::RESOURCE_EXHAUSTED, "", bytes}).retry_after(), 3s);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    const Status status = to_status({::grpc::RESOURCE_EXHAUSTED, "", bytes.substr(0, size)});
    EXPECT_EQ(cause_of(status), Cause::RateLimit);
    EXPECT_EQ(status.retry_after(), std::nullopt);
  }
}

TEST(GrpcStatus, TellsGrpcsOwnErrorsFromTheServices) {
  const auto cause = [](::grpc::StatusCode code, const char* message) {
    return cause_of(to_status({code, message}));
  };
  EXPECT_EQ(cause(::grpc::RESOURCE_EXHAUSTED, "CLIENT: Received message larger than max (9 vs. 4)"),
            Cause::ReplyLimit);
  EXPECT_EQ(cause(::grpc::INTERNAL, "Received RST_STREAM with error code 2"), Cause::Outage);
  EXPECT_EQ(
      to_status({::grpc::UNIMPLEMENTED, "Received http2 header with status: 404"}).http_status(),
      404);
}

}  // namespace
}  // namespace devknowledge::test
