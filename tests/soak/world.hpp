#pragma once

#include <array>
#include <atomic>
#include <chrono>
#include <random>
#include <string>
#include <vector>

#include "devknowledge/mcp.hpp"
#include "devknowledge/testing/http_server.hpp"
#include "support/http2_front.hpp"
#ifdef DEVKNOWLEDGE_TEST_GRPC
#include "support/grpc_server.hpp"
#endif

namespace devknowledge::test {

using namespace std::chrono_literals;

/// Pages with a higher number are missing.
inline constexpr unsigned page_count = 400;

inline std::string name_of(unsigned page) { return "documents/a.test/" + std::to_string(page); }
/// A word that only this page holds.
inline std::string word_of(unsigned page) { return "topic" + std::to_string(page) + 'x'; }

/// One service that fails a fifth of its requests, behind every kind of server.
class World {
 public:
  struct Route {
    std::string name;
    ClientOptions options;
  };
  static constexpr std::array fault_names{"429", "503", "dropped", "cut off", "stalled"};

  World() {
    for (unsigned page = 0; page < page_count; ++page) {
      std::string& content = contents_.emplace_back("# Page\n\n" + word_of(page) + " is here.\n\n");
      const std::size_t size = page % 100 == 0 ? 300'000 : page * 20;
      while (content.size() < size) content += "\"Café\" <😀> " + std::to_string(page) + ".\n\n";
      service_.add(name_of(page), content);
    }
    service_.on_request([this](const Query&) { return next_fault(); });
  }

  std::vector<Route> routes() const {
    std::vector<Route> all{{"in process", service_.client_options()},
                           {"REST", plain_.client_options()},
                           {"MCP", over_mcp(plain_.client_options())},
                           {"MCP, SSE", over_mcp(streaming_.client_options())}};
    if (!front_.url().empty()) {
      ClientOptions options = streaming_.client_options();
      options.endpoint = front_.url();
      options.ca_file = front_.ca_file();
      all.push_back({"REST, HTTP/2", options});
      all.push_back({"MCP, SSE, HTTP/2", over_mcp(options)});
    }
#ifdef DEVKNOWLEDGE_TEST_GRPC
    all.push_back({"gRPC", grpc_.client_options()});
#endif
    return all;
  }

  const std::string& content_of(unsigned page) const { return contents_[page]; }

  /// Ends the HTTP/2 server, and tells what the servers did.
  std::string finish() {
    std::string text = std::to_string(requests_) + " requests; faults:";
    for (std::size_t i = 0; i < faults_.size(); ++i) {
      text += ' ' + std::to_string(faults_[i]) + ' ' + fault_names[i] + ',';
    }
    if (front_.url().empty()) return text + " and no HTTP/2, which needs Node.js";
    return text + ' ' + front_.finish() + " GOAWAY";
  }

 private:
  static ClientOptions over_mcp(ClientOptions options) {
    options.transport = mcp_transport();
    return options;
  }

  testing::Fault next_fault() {
    using testing::Fault;
    ++requests_;
    // A stall holds its callers for a whole timeout, so it is the rarest.
    const std::size_t roll = random_() % 100;
    if (roll >= 20) return {};
    const std::size_t kind = roll == 0 ? 4 : roll % 4;
    ++faults_[kind];
    const Status limited(StatusCode::ResourceExhausted, "Over the limit per minute.",
                         {.reason = "RATE_LIMIT_EXCEEDED", .retry_after = 5ms});
    return std::array{Fault::error(limited), Fault::error(StatusCode::Unavailable), Fault::drop(),
                      Fault::cut_off(), Fault::stall()}[kind];
  }

  std::vector<std::string> contents_;
  std::mt19937 random_{1};
  std::atomic<long> requests_ = 0;
  std::array<std::atomic<long>, fault_names.size()> faults_{};
  testing::FakeService service_{
      {.clock = nullptr, .quota = std::nullopt, .built_in_corpus = false, .keep_log = false}};
  testing::HttpServer plain_{service_};
  testing::HttpServer streaming_{service_, {.sse = true}};
  Http2Front front_{streaming_.url(), 50};
#ifdef DEVKNOWLEDGE_TEST_GRPC
  GrpcServer grpc_{service_};
#endif
};

}  // namespace devknowledge::test
