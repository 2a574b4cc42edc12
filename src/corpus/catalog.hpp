#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <string>

#include "devknowledge/models.hpp"
#include "devknowledge/result.hpp"

namespace devknowledge::corpus {

using Day = std::chrono::sys_days;

/// What a folder knows of its pages, in a file that is meant to be committed. The manual describes
/// the format.
struct Catalog {
  /// Reads any format so far; empty text is an empty catalog. The error's message goes on from the
  /// file's name.
  static Result<Catalog> parse(std::string_view text);
  /// A file that is not there is an empty catalog.
  static Result<Catalog> load(const std::filesystem::path& path);
  /// In the newest format.
  std::string text() const;

  /// What is kept of a page besides its file. Empty if nothing is.
  Document fields_of(const std::string& name) const;

  /// The pages whose files a run wrote, each with the fields that plain Markdown lacks. They stay
  /// JSON until they are needed, since a reader wants a few of many thousands.
  std::map<std::string, std::string> pages;
  /// The names that the service called missing. Each is in doubt until it has been missing on or
  /// after its day. Format 1 has no days, and gives the epoch.
  std::map<std::string, Day> missing;
};

}  // namespace devknowledge::corpus
