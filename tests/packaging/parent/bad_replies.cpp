// Built, as is the library under it, without exceptions or RTTI. Every bad reply must be a Status.

#include <devknowledge/devknowledge.hpp>
#include <iostream>

#include "support/mock_server.hpp"

namespace dk = devknowledge;

namespace {

dk::Result<dk::Document> fetch(int status, const std::string& body) {
  const dk::test::MockServer server(dk::test::replying(status, body, {{"Retry-After", "soon"}}));
  const dk::Client client({.credentials = dk::Credentials::api_key("key"),
                           .endpoint = server.url(),
                           .retry = dk::no_retry});
  return client.get("example.test/page");
}

}  // namespace

int main() {
  int refused = 0;
  const std::vector<std::string> bodies{"",
                                        "<html>",
                                        R"({"name":"documents/exam)",
                                        R"({"name":[],"documents":7,"error":{"details":1}})",
                                        R"({"contentLengthBytes":1e999})",
                                        "{\"title\":\"caf\xE9\"}",
                                        std::string(100'000, '[')};
  for (const std::string& body : bodies) {
    for (const int status : {200, 400}) refused += fetch(status, body).ok() ? 0 : 1;
  }
  const auto good = fetch(200, R"({"name":"documents/example.test/page","title":"good"})");
  std::cout << refused << " of " << 2 * bodies.size() << " refused, then "
            << (good ? good->title : good.status().to_string()) << '\n';
}
