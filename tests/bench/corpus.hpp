#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <string>
#include <vector>

#include "devknowledge/testing/fake_service.hpp"

namespace devknowledge::bench {

/// Markdown-like text of about `size` bytes, in words whose frequencies fall off as real ones do.
inline std::string invent_text(std::size_t size, std::mt19937& random) {
  std::string text = "# ";
  while (text.size() < size) {
    auto word = static_cast<unsigned>(std::exp(static_cast<double>(random() % 8000) / 1000));
    for (word = word * 7919 + 700; word > 0; word /= 26) text += static_cast<char>('a' + word % 26);
    text += random() % 12 != 0 ? " " : random() % 4 != 0 ? ".\n" : " `<x y=\"z\">`\n\n";
  }
  return text;
}

/// The folder or JSONL file in BENCH_CORPUS, or else 917 invented pages with a median of 7 KB.
inline std::vector<Document> load_corpus() {
  const testing::FakeService service({.quota = std::nullopt, .built_in_corpus = false});
  const char* path = std::getenv("BENCH_CORPUS");
  if (path == nullptr || *path == '\0') {
    std::mt19937 random(1);
    std::lognormal_distribution<double> size(8.85, 1.2);
    for (int i = 0; i < 917; ++i) {
      service.add("docs.example.test/product/guides/page-" + std::to_string(i),
                  invent_text(static_cast<std::size_t>(size(random)), random));
    }
  } else if (const auto loaded = service.load(path); !loaded || *loaded == 0) {
    std::fprintf(stderr, "No corpus in %s. %s\n", path, loaded.status().message().c_str());
    std::exit(1);
  }
  std::vector<Document> pages;
  for (const std::string& name : service.names()) {
    const testing::Served served =
        service.serve(DocumentsQuery{{name}}, {{"x-goog-api-key", "test-key"}});
    pages.push_back(std::get<0>(served.reply.value()).front());
  }
  return pages;
}

/// The name of page `number` in a list that goes round the corpus as often as it must.
inline std::string numbered_name(const std::vector<Document>& corpus, std::size_t number) {
  const std::size_t round = number / corpus.size();
  return corpus[number % corpus.size()].name + (round > 0 ? '-' + std::to_string(round) : "");
}

inline constexpr std::size_t served_pages = 1834;

/// The name of an invented page: twenty have 1 MB, one has 400 bytes and one 10 MB.
inline std::string sized_name(std::size_t bytes, std::size_t number = 0) {
  return "documents/sizes.example.test/" + std::to_string(bytes) + '/' + std::to_string(number);
}

}  // namespace devknowledge::bench
