#include "redis/url.hpp"
#include "stores/backends.hpp"

#ifdef HAVE_MOCK_TLS
#include "support/mock_tls.hpp"
#endif

namespace devknowledge::test {
namespace {

class RedisStore : public NeedsRedis {};

Result<std::shared_ptr<Store>> open_url(const std::string& url) {
  return open_redis_store(url, {.timeout = patience});
}

/// Answers whatever one client sends with `reply`, a byte every `pace`.
class Impostor {
 public:
  explicit Impostor(std::string reply, Duration pace = {}) {
    ::listen(port_.socket(), 1);
    thread_ = std::jthread([this, reply = std::move(reply), pace] {
      const int peer = ::accept(port_.socket(), nullptr, nullptr);
      std::array<char, 4096> request{};
      ::recv(peer, request.data(), request.size(), 0);
      for (const char& c : reply) {
        if (::send(peer, &c, 1, MSG_NOSIGNAL) < 0) break;
        std::this_thread::sleep_for(pace);
      }
      ::close(peer);
    });
  }
  std::string host() const { return port_.host(); }

 private:
  LoopbackPort port_;
  std::jthread thread_;
};

TEST(RedisUrl, ReadsEachForm) {
  const auto parts = [](const char* text) {
    const detail::RedisUrl url = detail::parse_redis_url(text).value();
    return (url.tls ? "tls " : "") + url.user + '|' + url.password + '|' + url.address + '|' +
           std::to_string(url.database);
  };
  EXPECT_EQ(parts(" REDIS://cache.test/\r\n"), "||cache.test:6379|0");
  EXPECT_EQ(parts("rediss://me:p%40%2F+:w@[::1]:7/3"), "tls me|p@/+:w|[::1]:7|3");
  EXPECT_EQ(parts("valkey://:pw@h?db=2"), "|pw|h:6379|2");
  EXPECT_EQ(parts("rediss://h?ca_file=a&db=2"), "tls ||h:6379|2");
  EXPECT_EQ(detail::parse_redis_url("rediss://h/1?ca_file=C:/a%20b+c").value().ca_file, "C:/a b+c");
  EXPECT_EQ(parts("redis://pw@h"), "|pw|h:6379|0");
  EXPECT_EQ(parts("redis://me:@h"), "me||h:6379|0");
  EXPECT_EQ(parts("unix:///run/a%20b.sock"), "||/run/a b.sock|0");
  EXPECT_EQ(parts("unix://me:pw@/run/r.sock?db=4"), "me|pw|/run/r.sock|4");
}

TEST(RedisUrl, RefusesTheRestWithoutRepeatingIt) {
  for (const char* url : {"",
                          "SECRET",
                          "h:6379",
                          "http://:SECRET@h",
                          "redis://",
                          "redis://h/x",
                          "redis://h/-1",
                          "redis://h:99999",
                          "redis://h/1?db=2",
                          "redis://h?password=SECRET",
                          "redis://:SEC/RET@h",
                          "redis://SECRET#1@h",
                          "redis://SECRET/1@h",
                          "redis://SECRET?1@h",
                          "redis://:SECRET%00@h",
                          "redis://:SEC\nRET@h",
                          "unix://",
                          "unix:///",
                          "unix://relative/SECRET",
                          "redis://h?ca_file=a",
                          "rediss://h?ca_file=",
                          "rediss://h?ca_file=a%00",
                          "rediss://h?ca_file=a&ca_file=b",
                          "rediss://h?cafile=a"}) {
    const Status status = detail::parse_redis_url(url).status();
    EXPECT_EQ(status.code(), StatusCode::InvalidArgument) << url;
    EXPECT_THAT(status.message(), Not(HasSubstr("SEC")));
  }
}

TEST_F(RedisStore, LogsInAndSelectsTheDatabaseOverTcpAndUnixSockets) {
  const RedisServer server("requirepass 'p@ss w'\nuser me on >SECRET ~devknowledge:* +@all");
  ASSERT_TRUE(put(*open_url("redis://:p%40ss%20w@" + server.host() + "/3").value(), "k", "v").ok());
  EXPECT_EQ(get(*open_url("unix://me:SECRET@" + server.socket() + "?db=3").value(), "k"), "v");
  EXPECT_EQ(get(*open_url("redis://me:SECRET@" + server.host()).value(), "k"), std::nullopt);
  EXPECT_THAT(open_url("redis://me:SECRET@" + server.host() + "/99").status().message(),
              HasSubstr("out of range"));
}

TEST_F(RedisStore, NeedsOnlyTheCommandsThatTheManualLists) {
  const RedisServer server(
      "user me on >pw ~devknowledge:* +eval +select +type +get +mget +set +del +scan +strlen +time "
      "+pttl +pexpire +zadd +zcard +zrange +zremrangebyscore");
  const auto store = open_url("redis://me:pw@" + server.host() + "/1").value();
  const std::vector<QuotaWindow> windows{{"w", 1, 1h}};
  EXPECT_TRUE(put(*store, "k", "v").ok() && get(*store, "k") && store->size() &&
              store->clear().ok() && store->reserve(windows, "t") &&
              store->settle(windows, "t").ok() && store->pause("w", 1h).ok());
}

TEST_F(RedisStore, ARefusedPasswordIsNamedButNeverShown) {
  const RedisServer locked("requirepass right");
  EXPECT_THAT(open_url(locked.url()).status().message(), HasSubstr("needs a password"));
  const RedisServer unlocked;
  const RedisServer echoing("rename-command AUTH ''");
  for (const RedisServer* server : {&locked, &unlocked, &echoing}) {
    const std::string password = "SECRET" + std::string(300, 'x');
    const Status status = open_url("redis://:" + password + '@' + server->host()).status();
    EXPECT_EQ(status.code(), StatusCode::Unauthenticated);
    EXPECT_THAT(status.message(), Not(HasSubstr("SECRET")));
  }
}

TEST(RedisPeer, AbsentSilentSlowOrForeignIsAClearError) {
  const LoopbackPort port;
  const Status absent = open_url("redis://:SECRET@" + port.host()).status();
  EXPECT_EQ(absent.code(), StatusCode::Unavailable);
  EXPECT_THAT(absent.message(), HasSubstr("at " + port.host() + " cannot be reached"));

  ::listen(port.socket(), 1);
  const Impostor slow("$9999\r\n" + std::string(9999, 'x'), 10ms);
  for (const std::string& host : {port.host(), slow.host()}) {
    EXPECT_EQ(open_redis_store("redis://" + host, {.timeout = 300ms}).status().code(),
              StatusCode::DeadlineExceeded);
  }
  const Impostor web("HTTP/1.1 400 Bad Request\r\n\r\n");
  EXPECT_EQ(open_url("redis://" + web.host()).status().code(), StatusCode::DataLoss);
  const Impostor cut("$14\r\ndevkno");
  EXPECT_EQ(open_url("redis://" + cut.host()).status().code(), StatusCode::Unavailable);
}

TEST_F(RedisStore, RefusesAnotherProgramsPrefix) {
  const RedisServer server;
  server.run("SET a:format json\nRPUSH b:format x");
  for (const char* prefix : {"a:", "b:"}) {
    EXPECT_THAT(open_redis_store(server.url(), {prefix, patience}).status().message(),
                HasSubstr("another program's data"));
  }
  EXPECT_EQ(server.run("GET a:format\nLLEN b:format\nDBSIZE"), "json\n1\n2");
  EXPECT_EQ(open_redis_store(server.url(), {""}).status().code(), StatusCode::InvalidArgument);
}

TEST_F(RedisStore, ClearsOnlyItsOwnPrefix) {
  const RedisServer server;
  const auto starred = open_redis_store(server.url(), {"*:", patience}).value();
  const auto other = open_url(server.url()).value();
  ASSERT_TRUE(put(*starred, "k", "1").ok() && put(*other, "k", "2").ok());
  ASSERT_TRUE(starred->clear().ok());
  EXPECT_EQ(get(*starred, "k"), std::nullopt);
  EXPECT_EQ(get(*other, "k"), "2");
}

TEST_F(RedisStore, ABatchIsOneRoundTrip) {
  const RedisServer server;
  const auto store = open_url(server.url()).value();
  const auto writes = [&server] {
    const std::string info = server.run("INFO stats");
    return std::stoi(info.substr(info.find(':', info.find("total_writes_processed")) + 1));
  };
  const int first = writes();
  const int second = writes();
  ASSERT_TRUE(store->put(std::vector<StoreEntry>(20, {"k", "v", 1h})).ok());
  ASSERT_TRUE(store->get(std::vector<std::string>(20, "k")).ok());
  ASSERT_TRUE(store->reserve(std::vector<QuotaWindow>{{"a", 1, 1h}, {"b", 1, 1h}}, "t").ok());
  EXPECT_EQ(writes() - second, second - first + 3);
}

TEST_F(RedisStore, EveryKeyButTheFormatExpires) {
  const RedisServer server;
  const auto store = open_url(server.url()).value();
  ASSERT_TRUE(put(*store, "k", "v").ok() && store->pause("p", 1h).ok());
  ASSERT_TRUE(store->reserve(std::vector<QuotaWindow>{{"w", 1, 1h}}, "t").ok());
  EXPECT_THAT(server.run("INFO keyspace"), HasSubstr("keys=4,expires=3"));
}

TEST_F(RedisStore, AFullServerStillKeepsTheQuota) {
  // The refusal happens to hold this password, and must still be understood.
  const RedisServer server("maxmemory 1\nrequirepass memory");
  const auto store = open_url("redis://:memory@" + server.host()).value();
  EXPECT_EQ(put(*store, "k", "v").code(), StatusCode::ResourceExhausted);
  const std::vector<QuotaWindow> windows{{"w", 1, 1h}};
  ASSERT_TRUE(store->reserve(windows, "t").ok() && store->pause("w", 1h).ok());
  EXPECT_EQ(store->inspect(windows).value()[0].used, 1);
  EXPECT_GT(store->inspect(windows).value()[0].paused_for, 0s);
}

TEST_F(RedisStore, ReconnectsWithNoFailedCallOnceTheServerIsBack) {
  RedisServer server("requirepass pw");
  const auto store = open_url("redis://:pw@" + server.host() + "/2").value();
  server.kill();
  server.start();
  EXPECT_TRUE(put(*store, "k", "v").ok());
  server.kill();
  EXPECT_EQ(put(*store, "k", "v").code(), StatusCode::Unavailable);
  server.start();
  EXPECT_TRUE(put(*store, "k", "v").ok());
  EXPECT_EQ(server.run("AUTH pw\nSELECT 2\nGET devknowledge:cache:k"), "OK\nOK\nv");
}

TEST_F(RedisStore, MayOpenWhileTheServerIsDown) {
  RedisServer server;
  server.kill();
  const auto store =
      open_redis_store(server.url(), {.timeout = patience, .connect_at_open = false}).value();
  EXPECT_EQ(put(*store, "k", "v").code(), StatusCode::Unavailable);
  server.start();
  EXPECT_TRUE(put(*store, "k", "v").ok());
  EXPECT_EQ(server.run("GET devknowledge:format"), "devknowledge 1");
}

TEST_F(RedisStore, ClusterModeIsRefusedAtOpen) {
  const LoopbackPort bus;
  const int on = 1;
  ::setsockopt(bus.socket(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  const RedisServer server("cluster-enabled yes\ncluster-port " + std::to_string(bus.number()));
  const auto expect_refusal = [](const std::string& url) {
    const Status status = open_url(url).status();
    EXPECT_EQ(status.code(), StatusCode::FailedPrecondition);
    EXPECT_THAT(status.message(), HasSubstr("cluster mode"));
  };
  expect_refusal(server.url());
  server.run("CLUSTER ADDSLOTSRANGE 0 16383");
  ASSERT_TRUE(eventually([&] { return detail::contains(server.run("CLUSTER INFO"), "state:ok"); }));
  expect_refusal(server.url());
  expect_refusal(server.url() + "/1");
  EXPECT_EQ(server.run("DBSIZE"), "0");
}

TEST_F(RedisStore, ALateReplyIsNotTakenForTheNextOne) {
  const RedisServer server;
  const auto store = open_redis_store(server.url()).value();
  server.run("MSET devknowledge:cache:a 1 devknowledge:cache:b 2");
  server.signal(SIGSTOP);
  EXPECT_EQ(store->get(std::vector<std::string>{"a"}).status().code(),
            StatusCode::DeadlineExceeded);
  server.signal(SIGCONT);
  EXPECT_EQ(get(*store, "b"), "2");
}

/// The server hangs up in the middle of a value over its limit.
void expect_to_survive_a_broken_pipe(Store& store) {
  ASSERT_EQ(std::signal(SIGPIPE, SIG_DFL), SIG_DFL);
  EXPECT_FALSE(put(store, "k", std::string(32 << 20, 'x')).ok());
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  EXPECT_EQ(sigismember(&blocked, SIGPIPE), 0);
  EXPECT_EQ(std::signal(SIGPIPE, SIG_DFL), SIG_DFL);
  EXPECT_TRUE(put(store, "k", "v").ok());
}

TEST_F(RedisStore, ABrokenPipeRaisesNoSignal) {
  const RedisServer server("proto-max-bulk-len 1mb");
  expect_to_survive_a_broken_pipe(*open_url(server.url()).value());
  expect_to_survive_a_broken_pipe(*open_url("unix://" + server.socket()).value());
}

#ifdef HAVE_MOCK_TLS
std::string tls_settings(const MockCertificate& certificate, const MockCertificate& client) {
  return "tls-cert-file " + certificate.ca_file() + "\ntls-key-file " + certificate.key_file() +
         "\ntls-ca-cert-file " + client.ca_file() + "\nproto-max-bulk-len 1mb\n";
}

TEST_F(RedisStore, TlsChecksTheServersCertificateAndName) {
  const MockCertificate right;
  const MockCertificate misnamed("DNS:elsewhere.test");
  const RedisServer server(tls_settings(right, right) + "tls-auth-clients no", "tls-port");
  const RedisServer other(tls_settings(misnamed, right) + "tls-auth-clients no", "tls-port");
  EXPECT_THAT(open_url("rediss://" + server.host()).status().message(), HasSubstr("not be verif"));
  EXPECT_THAT(open_redis_store("rediss://" + other.host(),
                               {.timeout = patience, .ca_file = misnamed.ca_file()})
                  .status()
                  .message(),
              HasSubstr("not be verified"));

  const ScopedVariable roots("SSL_CERT_FILE", right.ca_file());
  const auto store = open_url("rediss://" + server.host()).value();
  const std::string value(900'000, 'v');
  ASSERT_TRUE(put(*store, "k", value).ok());
  EXPECT_TRUE(get(*store, "k") == value);
  expect_to_survive_a_broken_pipe(*store);
}

TEST_F(RedisStore, TlsPresentsAClientCertificate) {
  const MockCertificate certificate;
  const RedisServer server(tls_settings(certificate, certificate), "tls-port");
  RedisOptions options{.timeout = patience, .ca_file = certificate.ca_file()};
  EXPECT_FALSE(open_redis_store("rediss://" + server.host(), options).ok());
  const TempFolder folder;
  options.client_certificate_file = folder.write(
      "client.pem", read_bytes(certificate.ca_file()) + read_bytes(certificate.key_file()));
  EXPECT_TRUE(put(*open_redis_store("rediss://" + server.host(), options).value(), "k", "v").ok());

  const std::string url = "rediss://" + server.host() + "?ca_file=" + certificate.ca_file() +
                          "&client_certificate_file=";
  EXPECT_EQ(get(*open_url(url + options.client_certificate_file).value(), "k"), "v");
  EXPECT_EQ(open_url(url + folder.file("absent")).status().code(), StatusCode::FailedPrecondition);
}

TEST_F(RedisStore, TheUrlNamesTheOnlyRootsUnlessTheOptionsDo) {
  const MockCertificate right;
  const MockCertificate other;
  const RedisServer server(tls_settings(right, right) + "tls-auth-clients no", "tls-port");
  const std::string url = "rediss://" + server.host();
  EXPECT_THAT(open_url(url).status().user_message(), HasSubstr("add ?ca_file=PATH"));
  EXPECT_TRUE(open_url(url + "?ca_file=" + right.ca_file()).ok());
  const ScopedVariable roots("SSL_CERT_FILE", right.ca_file());
  EXPECT_FALSE(open_url(url + "?ca_file=" + other.ca_file()).ok());
  EXPECT_TRUE(open_redis_store(url + "?ca_file=" + other.ca_file(),
                               {.timeout = patience, .ca_file = right.ca_file()})
                  .ok());
}
#endif

}  // namespace
}  // namespace devknowledge::test
