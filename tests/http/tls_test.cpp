#include <curl/curl.h>

#include "devknowledge/detail/http/roots.hpp"
#include "http/built_in_root.hpp"
#include "http/fixture.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::test {
namespace {

class Tls : public ::testing::Test {
 protected:
  Status get(const std::string& ca_file) const {
    return Client(options_for(server.url(), ca_file)).get(page_name).status();
  }

  const MockCertificate certificate;
  const MockCertificate stranger;
  const MockServer server{replying(200, page_json), certificate.tls()};
};

TEST_F(Tls, TheOptionOutranksTheVariable) {
  ScopedVariable variable("SSL_CERT_FILE", certificate.ca_file());
  EXPECT_TRUE(get("").ok());
  EXPECT_FALSE(get(stranger.ca_file()).ok());
  variable.set(stranger.ca_file());
  EXPECT_TRUE(get(certificate.ca_file()).ok());
}

TEST_F(Tls, TheOptionShutsOutLibcurlsBuiltInFolder) {
  const BuiltInRoot planted(certificate);
  EXPECT_EQ(get("").ok(), planted.exists());
  // The stranger has the subject of the server's root, so OpenSSL would look no further.
  const std::string other_cas = detail::system_roots_file();
  EXPECT_EQ(get(other_cas).code(), StatusCode::FailedPrecondition);

  const MockServer proxy(replying(407, ""), certificate.tls());
  ClientOptions options = options_for(server.url(), other_cas);
  options.proxy = proxy.url();
  EXPECT_FALSE(Client(options).get(page_name).ok());
  EXPECT_TRUE(proxy.requests().empty());
}

TEST_F(Tls, CurlsOwnVariablesAreHonouredUnlessTheOptionIsSet) {
  for (const auto& [name, value] : {std::pair("SSL_CERT_DIR", certificate.ca_folder()),
                                    {"CURL_CA_BUNDLE", certificate.ca_file()}}) {
    const ScopedVariable variable(name, value);
    EXPECT_TRUE(get("").ok()) << name;
    EXPECT_FALSE(get(stranger.ca_file()).ok()) << name;
  }
}

TEST_F(Tls, WithTwoVariablesBothFilesCount) {
  for (const auto& [right, other] :
       {std::pair("SSL_CERT_FILE", "CURL_CA_BUNDLE"), {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}}) {
    const ScopedVariable first(right, certificate.ca_file());
    const ScopedVariable second(other, stranger.ca_file());
    EXPECT_TRUE(get("").ok()) << right;
  }
}

TEST_F(Tls, WhenTheQuickRootsFailTheWholeRequestIsSentOnceWithAllOfThem) {
  const TempFolder broken;
  broken.write("00000000.0", "Not a certificate.");
  const ScopedVariable folders("SSL_CERT_DIR", broken.path() + ':' + certificate.ca_folder());
  const MockServer answering(replying(200, answer_json), certificate.tls());
  const Status status = Client(options_for(answering.url())).answer("q").status();
  EXPECT_TRUE(status.ok()) << status;
  ASSERT_EQ(answering.requests().size(), 1U);
  EXPECT_THAT(answering.requests()[0].body, HasSubstr("\"q\""));
}

TEST_F(Tls, AKeyInPlaceOfThePathOfTheRootsIsNotShown) {
  const ScopedVariable variable("SSL_CERT_FILE", "-----BEGIN PRIVATE KEY-----\nSECRET");
  EXPECT_THAT(get("").message(),
              AllOf(HasSubstr("SSL_CERT_FILE takes the path"), Not(HasSubstr("SECRET"))));
}

TEST_F(Tls, AnUntrustedServerGetsNoRequestAndNoRetry) {
  for (const std::string& ca_file : {std::string(), stranger.ca_file()}) {
    const Status status = get(ca_file);
    EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
    EXPECT_EQ(status.attempts(), 1);
    EXPECT_THAT(status.message(), HasSubstr("The CA file was " + ca_file));
  }
  EXPECT_TRUE(server.requests().empty());
}

TEST_F(Tls, ACaFileThatIsUnusableIsNamed) {
  const TempFolder folder;
  for (const std::string& path : {folder.file("absent.pem"), folder.write("empty.pem", "")}) {
    const Status status = get(path);
    EXPECT_THAT(status.message(), HasSubstr(path));
    EXPECT_LE(status.attempts(), 1);
  }
  EXPECT_TRUE(server.requests().empty());
}

TEST_F(Tls, ACertificateForAnotherHostIsRefused) {
  const MockCertificate other("DNS:other.test");
  const MockServer impostor(replying(200, page_json), other.tls());
  const Status status =
      Client(options_for(impostor.url(), other.ca_file())).get(page_name).status();
  EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
  EXPECT_TRUE(impostor.requests().empty());
}

TEST_F(Tls, CallsToAServerWithoutHttp2DoNotQueueBehindOneAnother) {
  const MockServer slow(in_turn({hanging, replying(200, page_json)}), certificate.tls());
  const Client client(options_for(slow.url(), certificate.ca_file()));
  const Future<SearchPage> stuck = client.search_page_async("q");
  ASSERT_TRUE(slow.wait_for_requests(1));
  EXPECT_TRUE(client.get(page_name, CallOptions().timeout(10s)).ok());
}

TEST_F(Tls, AConnectionThatWasResetWhileIdleCostsAnAnswerNoAttempt) {
  MockServer fickle(replying(200, answer_json), certificate.tls());
  const Client client(options_for(fickle.url(), certificate.ca_file()));
  EXPECT_TRUE(client.answer("q").ok());
  fickle.drop_connections(true);
  let_connections_idle();
  EXPECT_TRUE(client.answer("q", CallOptions().retry(no_retry)).ok());
}

// The proxy plays the far end of its tunnels itself.
class Proxy : public Tls {
 protected:
  Status get_through(const std::optional<std::string>& option) const {
    ClientOptions options = options_for(server.url(), certificate.ca_file());
    options.proxy = option;
    options.retry = no_retry;
    return Client(options).get(page_name).status();
  }

  const MockServer::Handler tunnel = [this](const MockRequest& request, MockConnection& peer) {
    if (request.method != "CONNECT")
      return static_cast<void>(peer.reply(429, "", {{"Retry-After", "7"}}));
    peer.send("HTTP/1.1 200 Connected\r\nRetry-After: 99\r\n\r\n");
    peer.upgrade(certificate.tls());
  };
  const MockServer proxy{tunnel};
};

TEST_F(Proxy, TheVariableIsHonouredAndTheReplyIsTheOrigins) {
  const ScopedVariable variable("https_proxy", proxy.url());
  const Status status = get_through(std::nullopt);
  EXPECT_EQ(status.http_status(), 429);
  EXPECT_EQ(status.retry_after(), 7s);
  EXPECT_EQ(proxy.requests().at(0).target, server.host());
  EXPECT_EQ(proxy.requests().at(0).header("x-goog-api-key"), "");
}

TEST_F(Proxy, NoProxyAndAnEmptyOptionGoDirect) {
  const ScopedVariable variable("https_proxy", proxy.url());
  EXPECT_TRUE(get_through("").ok());
  const ScopedVariable exempt("no_proxy", "other.test,127.0.0.1");
  EXPECT_TRUE(get_through(std::nullopt).ok());
  EXPECT_EQ(proxy.connections(), 0);
}

TEST_F(Proxy, TheOptionOutranksTheVariable) {
  const LoopbackPort closed;
  const ScopedVariable variable("https_proxy", closed.url());
  EXPECT_EQ(get_through(proxy.url()).http_status(), 429);
}

TEST_F(Proxy, TheMetadataServerIsAskedDirectlyAndTheServiceIsNot) {
  const MockServer metadata(replying(200, R"({"access_token":"t"})"));
  const ScopedVariable host("GCE_METADATA_HOST", metadata.host());
  const ScopedVariable variable("all_proxy", proxy.url());
  ClientOptions options = options_for(server.url(), certificate.ca_file());
  options.credentials = Credentials();
  options.retry = no_retry;
  EXPECT_EQ(Client(options).get(page_name).status().http_status(), 429);
  EXPECT_EQ(metadata.requests().size(), 1U);
  EXPECT_EQ(proxy.requests().at(1).header("authorization"), "Bearer t");
}

TEST_F(Proxy, ADemandForCredentialsIsClearAndNotRetried) {
  const MockServer strict(replying(407, "", {{"Proxy-Authenticate", "Basic realm=\"x\""}}));
  ClientOptions options = options_for(server.url(), certificate.ca_file());
  options.proxy = "http://user:SECRET@" + strict.host();
  const Status status = Client(options).get(page_name).status();
  EXPECT_THAT(status.message(),
              AllOf(HasSubstr("407"), HasSubstr("proxy"), Not(HasSubstr("SECRET"))));
  EXPECT_EQ(status.attempts(), 1);
  EXPECT_NE(strict.requests().back().header("proxy-authorization"), "");
}

TEST_F(Proxy, AUrlThatCannotBeReadDoesNotShowItsPassword) {
  for (const char* url : {"http://user:SECRET@127.0.0.1:port", "127.0.0.1:SECRET"}) {
    EXPECT_THAT(get_through(url).message(), AllOf(HasSubstr("proxy"), Not(HasSubstr("SECRET"))));
  }
  EXPECT_TRUE(server.requests().empty());
}

TEST_F(Proxy, ThatAsksForNtlmIsAnsweredInNtlm) {
  if ((curl_version_info(CURLVERSION_NOW)->features & CURL_VERSION_NTLM) == 0) {
    GTEST_SKIP() << "This libcurl was built without NTLM.";
  }
  using namespace std::string_literals;
  const std::string challenge = "NTLMSSP\0\2\0\0\0"s + std::string(8, '\0') + "\2\2\0\0nonce678"s;
  const MockServer ntlm([&](const MockRequest& request, MockConnection& peer) {
    const std::string offer = request.header("proxy-authorization");
    EXPECT_THAT(offer, Not(HasSubstr("Basic")));
    if (request.method != "CONNECT") {
      peer.reply(200, page_json);
    } else if (offer.starts_with("NTLM TlRMTVNTUAAD")) {
      tunnel(request, peer);
    } else {
      peer.reply(
          407, "",
          {{"Proxy-Authenticate", offer.empty() ? "NTLM" : "NTLM " + detail::base64(challenge)}});
    }
  });
  const ScopedVariable variable("https_proxy", "http://user:password@" + ntlm.host());
  const Status status = get_through(std::nullopt);
  EXPECT_TRUE(status.ok()) << status.message();
}

TEST_F(Proxy, ASocksProxysTroubleIsRetriedAndItsRefusalIsNot) {
  using namespace std::string_literals;
  constexpr char not_allowed = 2;
  constexpr char host_unreachable = 4;
  for (const char first_reply : {host_unreachable, not_allowed}) {
    std::atomic<char> next_reply = first_reply;
    const MockServer socks(replying(200, page_json), [&](int socket) {
      MockStream stream(socket);
      std::array<char, 64> request{};
      const char reply = next_reply.exchange(0);
      stream.read(request.data(), request.size());
      stream.write("\5\0"s);
      stream.read(request.data(), request.size());
      stream.write("\5"s + reply + "\0\1\0\0\0\0\0\0"s);
      return reply == 0 ? certificate.tls()(socket) : nullptr;
    });
    ClientOptions options = options_for(server.url(), certificate.ca_file());
    options.proxy = "socks5://" + socks.host();
    EXPECT_EQ(Client(options).get(page_name).ok(), first_reply == host_unreachable);
  }
}

}  // namespace
}  // namespace devknowledge::test
