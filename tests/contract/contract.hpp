#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <ostream>
#include <string>
#include <vector>

#include "devknowledge/devknowledge.hpp"
#include "devknowledge/testing/http_server.hpp"
#include "support/grpc_server.hpp"

namespace devknowledge::test {

using ::testing::Contains;
using testing::FakeService;
using testing::Fault;
using ::testing::HasSubstr;
using ::testing::Pair;
using namespace std::chrono_literals;

enum class Wire { Fake, Rest, Mcp, McpStream, Grpc };

inline std::ostream& operator<<(std::ostream& out, Wire wire) {
  return out << std::array{"Fake", "Rest", "Mcp", "McpStream", "Grpc"}.at(
             static_cast<std::size_t>(wire));
}

/// A FakeService with 45 pages, and the options that reach it over the transport under test.
class Contract : public ::testing::TestWithParam<Wire> {
 protected:
  Contract() {
    for (int i = 0; i < 45; ++i) {
      const std::string number = std::to_string(i);
      names.push_back(
          service.add("example.test/page" + number, "# Page " + number + "\n\nOtters."));
    }
    if (GetParam() == Wire::Grpc) {
#ifdef DEVKNOWLEDGE_TEST_GRPC
      serve(std::make_shared<GrpcServer>(service));
#endif
    } else if (GetParam() != Wire::Fake) {
      serve(std::make_shared<testing::HttpServer>(
          service, testing::HttpServerOptions{.sse = GetParam() == Wire::McpStream}));
      if (is_mcp()) options.transport = mcp_transport();
    }
  }

  template <class Server>
  void serve(std::shared_ptr<Server> server) {
    options = server->client_options();
    server_ = std::move(server);
  }

  static bool is_mcp() { return GetParam() == Wire::Mcp || GetParam() == Wire::McpStream; }
  Client client() const { return Client(options); }

  /// What the service gives with no transport between.
  template <class T>
  T direct(const Query& query) const {
    return std::get<T>(service.serve(query, {{"x-goog-api-key", "test-key"}}).reply.value());
  }

  /// Over MCP, checks that `status` refuses an option, and that nothing was sent.
  bool refused_by_mcp(const Status& status) const {
    if (!is_mcp()) return false;
    EXPECT_EQ(status.code(), StatusCode::Unimplemented);
    EXPECT_THAT(status.message(), HasSubstr("MCP"));
    EXPECT_EQ(service.requests().size(), 0U);
    return true;
  }

  FakeService service{{.built_in_corpus = false}};
  ClientOptions options = service.client_options();
  std::vector<std::string> names;

 private:
  std::shared_ptr<void> server_;
};

}  // namespace devknowledge::test
