#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "devknowledge/client.hpp"
#include "out_dir.hpp"

namespace devknowledge::mirror {

struct Job {
  std::vector<std::string> names{};   ///< Resource names.
  std::vector<std::string> follow{};  ///< Resource names below which links and files are checked.
  bool prune = false;
  bool check_all_dead = false;  ///< Not only those whose turn it is.
  /// Told how many names are checked, of those that are known so far.
  std::function<void(std::size_t done, std::size_t total)> on_progress{};
  /// Told once if another run has the folder, before this one waits for it.
  std::function<void()> on_wait{};
};

struct Report {
  std::set<std::string> added;
  std::set<std::string> changed;
  std::set<std::string> unchanged;
  std::set<std::string> gone;    ///< The service no longer has these pages of the folder.
  std::set<std::string> pruned;  ///< Those of them whose files were removed.
  std::map<std::string, Status> failed;
  std::size_t dead_links = 0;
  std::size_t unchecked = 0;  ///< Left for the next run.
  Duration oldest{};          ///< The greatest age of an offline copy.
  Status status;              ///< What ended the run early, or kept it from pruning.

  std::set<std::string>& pages_with(Change change) {
    return change == Change::Added ? added : change == Change::Changed ? changed : unchanged;
  }
};

/// Makes the folder agree with the service. It asks for every page, 20 to a request, unless an
/// unfinished run has checked it or the calls are offline. The timeout is for the whole run.
/// `stop` takes the place of the stop token of `options`, and a fatal error also requests it.
/// Runs on one folder take turns.
Report run(const Client& client, OutDir& folder, const Job& job, CallOptions options,
           std::stop_source stop = {});

/// Saves pages that have been fetched already, and makes no request.
Report save(const Client& client, OutDir& folder, const Job& job,
            const std::vector<Document>& pages, const CallOptions& options);

}  // namespace devknowledge::mirror
