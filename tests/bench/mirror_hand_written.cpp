// The peer of mirror.cpp: the same job with a hand-written client.
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include "hand_written.hpp"

int main(int /*argc*/, char** argv) try {
  peer::HandWritten client(std::getenv("DEVELOPERKNOWLEDGE_ENDPOINT"), std::getenv("PEER_CA_FILE"),
                           std::getenv("DEVELOPERKNOWLEDGE_API_KEY"));
  std::vector<std::vector<std::string>> batches;
  std::ifstream list(argv[1]);
  for (std::string name; std::getline(list, name); batches.back().push_back(name)) {
    if (batches.empty() || batches.back().size() == 20) batches.emplace_back();
  }
  std::size_t bytes = 0;
  for (const auto& names : batches) {
    if (names.size() == 1) {
      bytes += client.get(names[0]).content.size();
    } else {
      for (const peer::Page& page : client.batch_get(names)) bytes += page.content.size();
    }
  }
  std::printf("%zu\n", bytes);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
