// Tests code that takes a Client, with no network, key or waiting. Link devknowledge::testing.

#include <devknowledge/devknowledge.hpp>
#include <devknowledge/testing/fake_service.hpp>
#include <iostream>
#include <string>

namespace dk = devknowledge;
using dk::testing::Fault;

// The code under test.
std::string link_text(const dk::Client& client, const std::string& url) {
  const dk::Result<dk::Document> page = client.get(url);
  return page ? page->title : url;
}

int main() {
  const dk::testing::FakeService service;
  service.add("https://example.com/tea", "# Brew tea\n\nBoil the water first.");
  const dk::Client client(service.client_options());

  // The real retry policy rides this out, and its seconds of backoff pass on a fake clock.
  service.script(Fault::error(dk::StatusCode::Unavailable), 2);
  std::cout << link_text(client, "https://example.com/tea") << '\n';
  std::cout << service.requests().size() << " requests\n";

  service.script(Fault::error(dk::StatusCode::PermissionDenied));
  std::cout << link_text(client, "https://example.com/coffee") << '\n';
}
