#pragma once

#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "support/mock_tls.hpp"

namespace devknowledge::test {

/// Puts a root into libcurl's built-in folder for a while. No test may add to the system's roots,
/// so it does nothing unless DEVKNOWLEDGE_TEST_CURL_FOLDER names the folder of a libcurl that was
/// built for the purpose, with CURL_CA_PATH.
class BuiltInRoot {
 public:
  explicit BuiltInRoot(const MockCertificate& root) {
    const char* folder = std::getenv("DEVKNOWLEDGE_TEST_CURL_FOLDER");
    if (folder == nullptr) return;
    const auto hashed = std::filesystem::directory_iterator(root.ca_folder())->path();
    path_ = folder / hashed.filename();
    std::filesystem::copy_file(hashed, path_);
  }
  BuiltInRoot(const BuiltInRoot&) = delete;
  BuiltInRoot& operator=(const BuiltInRoot&) = delete;
  ~BuiltInRoot() {
    std::error_code ignored;
    if (exists()) std::filesystem::remove(path_, ignored);
  }

  bool exists() const { return !path_.empty(); }

 private:
  std::filesystem::path path_;
};

}  // namespace devknowledge::test
