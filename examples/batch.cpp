// Fetches the names or URLs given as arguments, twenty to a request. A missing one fails alone.

#include <devknowledge/devknowledge.hpp>
#include <iostream>
#include <string>
#include <vector>

namespace dk = devknowledge;

int main(int argc, char** argv) {
  const std::vector<std::string> names(argv + 1, argv + argc);
  const dk::Client client;
  const std::vector<dk::Result<dk::Document>> pages = client.batch_get(names);

  for (std::size_t i = 0; i < names.size(); ++i) {
    if (pages[i]) {
      std::cout << pages[i]->title << ": " << pages[i]->content.size() << " bytes\n";
    } else if (pages[i].status().code() == dk::StatusCode::NotFound) {
      std::cout << names[i] << " is missing\n";
    } else {
      std::cerr << pages[i].status().message() << '\n';
      return 1;
    }
  }
}
