// Fetches the names in a file and prints the bytes of content. It is timed as a whole process, and
// its source is what the compile-time benchmark compiles.
#include <cstdio>
#include <devknowledge/devknowledge.hpp>
#include <fstream>

namespace dk = devknowledge;

int main(int /*argc*/, char** argv) {
  const dk::Client client;
  std::vector<std::string> names;
  std::ifstream list(argv[1]);
  for (std::string name; std::getline(list, name);) names.push_back(name);
  std::size_t bytes = 0;
  const auto count = [&bytes](const dk::Result<dk::Document>& page, const dk::Progress& = {}) {
    if (page) bytes += page->content.size();
  };
  if (names.size() == 1) {
    count(client.get(names[0]));
  } else {
    client.batch_get_each(std::move(names), count);
  }
  std::printf("%zu\n", bytes);
}
