#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

// Every test program starts with a clean environment: see clean_environment.cpp.
namespace devknowledge::test {

/// Sets a variable, or unsets it given nullopt, until the end of the scope. The environment is not
/// thread-safe: declare this before any client that could be reading it.
class ScopedVariable {
 public:
  ScopedVariable(std::string name, const std::optional<std::string>& value)
      : name_(std::move(name)) {
    if (const char* previous = std::getenv(name_.c_str())) previous_ = previous;
    set(value);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { set(previous_); }

  void set(const std::optional<std::string>& value) {
    value ? ::setenv(name_.c_str(), value->c_str(), 1) : ::unsetenv(name_.c_str());
  }

 private:
  std::string name_;
  std::optional<std::string> previous_;
};

/// A new, empty folder, removed with its contents at the end of the scope.
class TempFolder {
 public:
  TempFolder() : path_(std::filesystem::temp_directory_path() / "devknowledge-XXXXXX") {
    if (::mkdtemp(path_.data()) == nullptr) {
      std::perror("Cannot make a temporary folder");
      std::abort();
    }
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    if (owner_ == ::getpid()) std::filesystem::remove_all(path_, ignored);  // Not a forked child.
  }

  const std::string& path() const { return path_; }
  /// The path of `name` in this folder.
  std::string file(std::string_view name) const { return (path_ + '/').append(name); }
  /// Writes a file, with any folders in its name, and returns its path.
  std::string write(std::string_view name, std::string_view content) const {
    std::string path = file(name);
    std::filesystem::create_directories(std::filesystem::path(path).parent_path());
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

 private:
  std::string path_;
  pid_t owner_ = ::getpid();
};

}  // namespace devknowledge::test
