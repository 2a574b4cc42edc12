// Asks a question, and shows which page supports each part of the answer.

#include <devknowledge/devknowledge.hpp>
#include <iostream>

namespace dk = devknowledge;

int main(int argc, char** argv) {
  const dk::Client client;
  const auto answer = client.answer(argc > 1 ? argv[1] : "How do I create a bucket?");
  if (!answer) {
    std::cerr << answer.status().message() << '\n';
    return 1;
  }
  std::cout << answer->text << "\n\n";
  for (const dk::Citation& citation : answer->citations) {
    std::cout << '"' << answer->cited_text(citation) << "\"\n";
    for (const dk::DocumentChunk& source : answer->sources(citation)) {
      std::cout << "  from " << source.document.uri << '\n';
    }
  }
}
