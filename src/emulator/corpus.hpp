#pragma once

#include <string>
#include <vector>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

// Where documents come from. Each has its resource name set.
namespace devknowledge::testing {

std::vector<Document> built_in_documents();

/// A folder of pages, or a JSONL file.
Result<std::vector<Document>> read_documents(const std::string& path);

}  // namespace devknowledge::testing
