#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "devknowledge/redis.hpp"

namespace devknowledge::tool {

/// The tool's folder in the user's cache folder. Empty without a home.
std::filesystem::path own_cache_folder();

/// The store that --store, DEVKNOWLEDGE_STORE or the default chooses.
struct StoreChoice {
  enum class Kind {
    None,
    Own,  ///< The tool's file in the user's cache folder.
    File,
    Redis,
  };

  Kind kind = Kind::None;
  std::string location{};  ///< A path, or a URL that may hold a password.

  /// `flag` is the value of --store, or empty. It refuses text that would only make a stray file.
  static Result<StoreChoice> of(const std::string& flag);

  /// Null for Kind::None.
  Result<std::shared_ptr<Store>> open(const RedisOptions& redis = {}) const;
  /// Whether `error` shows a fault that remove_own_file() mends.
  bool is_mendable(const Status& error) const;
  Status remove_own_file() const;
};

}  // namespace devknowledge::tool
