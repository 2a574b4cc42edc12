// Searches, and fetches the page behind the best hit. Set DEVELOPERKNOWLEDGE_API_KEY first.

#include <devknowledge/devknowledge.hpp>
#include <iostream>

namespace dk = devknowledge;

int main() {
  const dk::Client client;
  for (const auto& hit : client.search(dk::SearchRequest("create a bucket").limit(1))) {
    const dk::Result<dk::Document> page = hit ? client.get(hit->parent) : hit.status();
    if (!page) {
      std::cerr << page.status().to_string() << '\n';
      return 1;
    }
    std::cout << "Found " << page->uri << "\n\n" << page->content << '\n';
  }
}
