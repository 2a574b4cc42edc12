#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "corpus/filter_parser.hpp"
#include "tables.hpp"

namespace devknowledge::mirror {

/// As corpus::FindPassages. `text` is words, whatever signs it holds. Errors are left in the
/// database.
std::vector<DocumentChunk> best_passages(Database& database, const std::string& text,
                                         const corpus::Predicate& filter, std::size_t limit);

}  // namespace devknowledge::mirror
