#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "corpus/catalog.hpp"
#include "out_dir.hpp"

namespace devknowledge::mirror {

/// What a folder remembers between runs: which files are pages that a run saved, and when to ask
/// again for a name that was missing.
///
/// The service loses live pages for a day or more. So a missing name is in doubt, and asked for on
/// every run, until it has been missing on a later day too; or a week later, if it had a file.
/// After that it has a turn every sixth day.
///
/// The days of asking are kept where git ignores them, so that a quiet day changes no committed
/// file.
class KnownNames {
 public:
  /// Fails on a catalog that is damaged or of a later format.
  static Result<KnownNames> load(const OutDir& folder, Timestamp now);
  Status save(const OutDir& folder) const;

  bool is_saved(const std::string& name) const { return catalog_.pages.contains(name); }
  /// Whether the page also has its file. A user's own file may have a name that is missing too.
  bool is_saved_in(OutDir& folder, const std::string& name) const {
    return is_saved(name) && folder.has(name);
  }
  bool was_missing(const std::string& name) const { return catalog_.missing.contains(name); }
  /// Whether a name that was missing is to be asked for in this run.
  bool is_due(const std::string& name) const;
  std::vector<std::string> in_doubt() const;
  /// The URL that the service gave for a saved page; empty if it is the usual one.
  std::string uri_of(const std::string& name) const;

  /// Notes that the page has a file. Returns whether its title has changed.
  bool add_page(const std::string& name, const Document& page, Change change);
  /// Notes that the service has just called the name missing.
  void add_missing(const std::string& name, bool has_file);
  /// Notes that the file of a missing page is about to be removed.
  void add_pruned(const std::string& name);
  /// Puts every missing name in doubt, until it has been asked for again.
  void doubt_all();

  using Selection = std::function<bool(const std::string& name)>;
  void forget_pages(const Selection& selected);
  void forget_missing(const Selection& selected);

 private:
  void load_days_asked(const OutDir& folder);
  bool is_in_doubt(const std::string& name) const;

  corpus::Day today_;
  corpus::Catalog catalog_;
  std::map<std::string, corpus::Day> last_asked_;  // For each missing name.
};

}  // namespace devknowledge::mirror
