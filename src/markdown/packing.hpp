#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "devknowledge/markdown.hpp"

namespace devknowledge::markdown {

/// What the caller of context() asks for.
struct Wishes {
  std::size_t max_bytes = 0;
  std::string query{};
  std::string language{};
};

/// Fills a budget with `hits`, best first, each widened to its section if its page is in `pages`.
Context pack(const std::vector<DocumentChunk>& hits, std::vector<Document> pages,
             const Wishes& wishes);

}  // namespace devknowledge::markdown
