// Calls into the compiled core, so that it and its dependencies must link. Nothing is sent.

#include <devknowledge/devknowledge.hpp>
#include <iostream>

namespace dk = devknowledge;

int main() {
  const dk::Status status = dk::status_from_http(404, {}, R"({"error":{"message":"No page."}})");
  std::cout << "devknowledge " << dk::version << " read " << status.to_string() << '\n';
  return status.code() == dk::StatusCode::NotFound ? 0 : 1;
}
