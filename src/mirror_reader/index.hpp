#pragma once

#include <filesystem>
#include <stop_token>

#include "corpus/methods.hpp"

namespace devknowledge::mirror {

/// Searches the mirror at `root`, having brought its index up to date. It blocks, and is for one
/// thread at a time. The index lies in the first place that works: the mirror, `spare_folder`
/// unless that is empty, or a temporary file that lasts as long as the function.
corpus::FindPassages indexed_search(const std::filesystem::path& root,
                                    const std::filesystem::path& spare_folder,
                                    const std::stop_token& stop);

}  // namespace devknowledge::mirror
