#pragma once

#include <memory>
#include <string>

#include "devknowledge/testing/fake_service.hpp"

// Link devknowledge_grpc_server for this.
namespace devknowledge::test {

struct GrpcServerOptions {
  int port = 0;  ///< 0 for any free one.
  /// PEM files, such as a MockCertificate's. With them the server speaks TLS.
  std::string certificate_file{};
  std::string key_file{};
};

/// A FakeService over gRPC on 127.0.0.1, under the method paths of v1 and v1alpha.
///
/// The service's log has each request's metadata, its ":path", and "grpc-timeout" in milliseconds
/// if it had a deadline. Waits take real time. A gRPC server cannot close one connection, so the
/// faults Drop and CutOff end the call with a bare UNAVAILABLE. Raw sends its body as the message.
class GrpcServer {
 public:
  /// Listens before it returns, or aborts.
  explicit GrpcServer(const testing::FakeService& service = testing::FakeService(),
                      const GrpcServerOptions& options = {});
  /// Ends every call and closes every connection.
  ~GrpcServer();

  int port() const;
  std::string url() const;
  const testing::FakeService& service() const;
  /// FakeService::client_options(), with this endpoint, its certificate and the gRPC transport.
  ClientOptions client_options() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace devknowledge::test
