// A daily job for an index of your own: ingest FOLDER URL. It brings a mirror of the pages below
// the URL up to date, and prints what the index must delete and insert.

#include <devknowledge/markdown.hpp>
#include <devknowledge/mirror.hpp>
#include <iostream>
#include <set>
#include <string>

namespace dk = devknowledge;

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  const dk::mirror::Job job{.names = {argv[2]}, .follow = {argv[2]}, .prune = true};
  const dk::mirror::Report report = dk::mirror::update(dk::Client(), argv[1], job);

  // Even a run that ended early has saved some pages, and the next may call them unchanged.
  for (const std::string& name : report.pruned) std::cout << "delete " << name << '\n';
  std::set<std::string> fresh = report.added;
  fresh.insert(report.changed.begin(), report.changed.end());
  const dk::Client local(dk::mirror::client_options(argv[1]));
  for (const std::string& name : fresh) {
    const dk::Document page = local.get(name).value();
    const auto chunks = dk::markdown::Page(page.content).chunks({.url = page.uri}).value();
    std::cout << "delete " << name << '\n';
    for (const dk::markdown::Chunk& chunk : chunks) {
      std::cout << "insert " << chunk.id << ' ' << chunk.url << ' ' << chunk.text.size() << '\n';
    }
  }

  for (const auto& [name, status] : report.failed) std::cerr << status.message() << '\n';
  if (!report.status.ok()) std::cerr << report.status.message() << '\n';
  return report.status.ok() && report.failed.empty() ? 0 : 1;
}
