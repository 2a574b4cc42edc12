// grpc_server_program PORT: prints its port, and serves the built-in pages until its input ends.

#include <iostream>
#include <string>

#include "support/grpc_server.hpp"

int main(int /*argc*/, char** argv) {  // NOLINT(bugprone-exception-escape)
  const devknowledge::test::GrpcServer server(devknowledge::testing::FakeService(),
                                              {.port = std::stoi(argv[1])});
  std::cout << server.port() << std::endl;
  std::cin.ignore();
}
