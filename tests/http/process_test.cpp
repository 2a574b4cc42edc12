// What the library does to the process around it. Each test runs a scenario of host.cpp.

#include "http/fixture.hpp"
#include "support/child_process.hpp"
#include "support/mock_tls.hpp"

namespace devknowledge::test {
namespace {

void serve_by_query(const MockRequest& request, MockConnection& peer) {
  const std::string query = request.query("query").at(0);
  if (query == "hang") return peer.hang();
  peer.reply(query == "fail" ? 503 : 200, "{}");
}

class Process : public ::testing::Test {
 protected:
  ChildProcess start(const std::string& scenario, const std::string& endpoint) const {
    return ChildProcess({"env", "SCENARIO=" + scenario, "DEVELOPERKNOWLEDGE_ENDPOINT=" + endpoint,
                         "DEVELOPERKNOWLEDGE_API_KEY=key", "SSL_CERT_FILE=" + certificate.ca_file(),
                         "TSAN_OPTIONS=die_after_fork=0", WIRE_HOST});
  }

  /// The lines that a scenario prints. It must exit cleanly.
  std::vector<std::string> run(const std::string& scenario) const {
    ChildProcess host = start(scenario, server.url());
    std::vector<std::string> lines;
    for (std::string line; !(line = host.read_line()).empty();) lines.push_back(line);
    EXPECT_EQ(host.finish(), 0);
    return lines;
  }

  const MockCertificate certificate;
  const MockServer server{serve_by_query, certificate.tls()};
};

using ::testing::_;
using ::testing::ElementsAre;

TEST_F(Process, SurvivesResetsWithTheDefaultSigpipeAndLeavesItAsItWas) {
  std::atomic<bool> first = true;
  MockServer rude(serve_by_query, [&](int socket) -> std::unique_ptr<MockStream> {
    std::unique_ptr<MockStream> stream = certificate.tls()(socket);
    if (!first.exchange(false)) return stream;
    MockConnection(socket).reset();  // Just as the client writes its request.
    return nullptr;
  });
  ChildProcess host = start("broken_pipes", rude.url());
  EXPECT_EQ(host.read_line(), "UNAVAILABLE");
  EXPECT_EQ(host.read_line(), "OK");
  rude.drop_connections(true);
  EXPECT_EQ(host.finish(), 0);
  EXPECT_EQ(host.read_line(), "1");
}

TEST_F(Process, ExitsCleanlyWithAClientAtNamespaceScope) {
  EXPECT_THAT(run("made_early"), ElementsAre("OK", "OK"));
  EXPECT_THAT(run("assigned_later"), ElementsAre("OK", "OK"));
}

TEST_F(Process, ExitWaitsForAClientThatItsLastCallbackDrops) {
  EXPECT_THAT(run("dropped_by_callback"), ElementsAre("ended"));
}

TEST_F(Process, TheApplicationMayCleanUpItsOwnCurl) {
  EXPECT_THAT(run("own_curl"), ElementsAre("OK"));
}

TEST_F(Process, ManyThreadsMayEachMakeTheFirstClient) {
  EXPECT_THAT(run("first_clients"), ElementsAre("32"));
}

TEST_F(Process, TwoSharedLibrariesMayEachHoldTheLibrary) {
  EXPECT_THAT(run("plugins"), ElementsAre("1", "1"));
}

TEST_F(Process, AForkedChildNeedsItsOwnClientAndLeavesTheParentsAlone) {
  // In the child, nothing refers to what the parent's threads held.
  const ScopedVariable leaks("ASAN_OPTIONS", "detect_leaks=0");
  const std::vector<std::string> lines = run("forked");
  ASSERT_THAT(lines, ElementsAre("OK", "FAILED_PRECONDITION", "OK", _, "0", "OK", _));
  EXPECT_NE(lines[3], lines[6]) << "Their jitter is the same.";
  EXPECT_EQ(server.connections(), 2);
}

TEST_F(Process, CancellingDoesNotWaitForANameLookup) {
  const std::vector<std::string> lines = run("slow_lookup");
  if (lines.at(0) == "skip") GTEST_SKIP() << "Needs libcurl 7.87 with its threaded resolver.";
  EXPECT_THAT(lines, ElementsAre("CANCELLED", "1"));
}

TEST_F(Process, AClientMadeWithoutFreeDescriptorsDoesNotHang) {
  EXPECT_THAT(run("no_descriptors"), ElementsAre("OK", "returned"));
}

}  // namespace
}  // namespace devknowledge::test
