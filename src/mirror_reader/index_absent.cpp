#include "index.hpp"

namespace devknowledge::mirror {

corpus::FindPassages indexed_search(const std::filesystem::path& /*root*/,
                                    const std::filesystem::path& /*spare_folder*/,
                                    const std::stop_token& /*stop*/) {
  return [](const auto&... /*query*/) {
    return Status(StatusCode::Unimplemented,
                  "This build cannot search a mirror. Build it again with SQLite installed.");
  };
}

}  // namespace devknowledge::mirror
