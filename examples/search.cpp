// Searches recent pages of the sites given as arguments, and asks only for the fields it prints.

#include <chrono>
#include <devknowledge/devknowledge.hpp>
#include <iostream>

namespace dk = devknowledge;
using namespace std::chrono_literals;

int main(int argc, char** argv) {
  dk::Filter sites;
  for (int i = 1; i < argc; ++i) sites = sites || dk::filters::data_source == argv[i];
  const dk::Filter recent = dk::filters::update_time >= std::chrono::sys_days(2026y / 1 / 1);
  const auto& page = dk::fields::search.results.document;

  const dk::Client client;
  const auto request =
      dk::SearchRequest("storage").filter(sites && recent).fields({page.title, page.uri}).limit(10);
  for (const dk::Result<dk::DocumentChunk>& hit : client.search(request)) {
    if (!hit) {
      std::cerr << hit.status().message() << '\n';
      return 1;
    }
    std::cout << hit->document.title << ": " << hit->document.uri << '\n';
  }
}
