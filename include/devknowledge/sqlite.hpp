#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <memory>

#include "devknowledge/store.hpp"

namespace devknowledge {

/// Settings for open_sqlite_store().
struct SqliteOptions {
  /// The bound on the file, at least 64 KiB. Expired entries go first, then the oldest.
  std::uint64_t max_bytes = std::uint64_t{512} << 20U;
  /// How long a call waits for another process's lock.
  Duration timeout = std::chrono::seconds(1);
};

/// Opens a store in one file, for the processes of one machine. Link `devknowledge::sqlite`.
///
/// A missing file is created, with its folders, and only its owner may read it. The file must be on
/// a local disk. Fails with FAILED_PRECONDITION, and changes nothing, if the file is not a store or
/// has a newer format; the reason of the former is "NOT_A_STORE". A damaged store is DATA_LOSS. Do
/// not keep a store open across fork(): open it in the child.
Result<std::shared_ptr<Store>> open_sqlite_store(const std::filesystem::path& path,
                                                 SqliteOptions options = {});

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
