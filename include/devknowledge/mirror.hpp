#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "devknowledge/client.hpp"

/// Keeps pages in a folder, and serves them from it. Link `devknowledge::mirror`.
namespace devknowledge::mirror {

/// How pages are written.
struct Form {
  bool json = false;          ///< `host/path.json` in place of `host/path.md`.
  bool front_matter = false;  ///< Markdown starts with the page's other fields, as YAML.
  DocumentView view = DocumentView::Unspecified;
  DocumentMask fields{};
};

/// What a folder should hold.
struct Job {
  std::vector<std::string> names{};  ///< Names or URLs. One that is missing is a failure.
  /// Names or URLs. The pages at or below them that links reach are saved too, and those that are
  /// in the folder are checked.
  std::vector<std::string> follow{};
  /// Removes the files that a run saved for pages that are now gone, unless very many went at once.
  bool prune = false;
  bool check_all_dead = false;  ///< Asks for every dead link, not only those whose turn it is.
  Form form{};
  /// Replaces even a file that holds more than `form`. Otherwise that page fails, with the reason
  /// "FULLER_FILE".
  bool overwrite = false;
  /// Told how many names are checked, of those that are known so far.
  std::function<void(std::size_t done, std::size_t total)> on_progress{};
  /// Told once if another run has the folder, before this one waits for it.
  std::function<void()> on_wait{};
};

/// What a run did. Pages are given by their resource names.
struct Report {
  std::set<std::string> added;
  std::set<std::string> changed;  ///< In their file or their title.
  std::set<std::string> unchanged;
  std::set<std::string> gone;    ///< The service no longer has these pages of the folder.
  std::set<std::string> pruned;  ///< Those of them whose files were removed.
  std::map<std::string, Status> failed;
  std::size_t dead_links = 0;
  std::size_t unchecked = 0;  ///< Left for the next run.
  Duration oldest{};          ///< The greatest age of an offline copy.
  /// What refused the run, ended it early, hid files from it or kept it from pruning.
  Status status;
};

/// Makes the folder agree with the service, and blocks until it does. It costs a request for every
/// 20 pages, and one for each dead link that is due. Runs on one folder take turns, and one that is
/// cut short is resumed by the next. The timeout is for the whole run, and the job's callbacks are
/// called on this thread. With CacheMode::Offline it only adds files, from the client's cache.
Report update(const Client& client, const std::filesystem::path& folder, const Job& job,
              const CallOptions& options = {});

/// As update(), for whole pages that you have fetched already. It makes no request, and does not
/// use the job's names or links.
Report save(const Client& client, const std::filesystem::path& folder,
            const std::vector<Document>& pages, const Job& job = {},
            const CallOptions& options = {});

/// As save(), for the pages that `fetch` returns. It is called once this run has the folder, and
/// not at all if the folder cannot be written, so that no quota is spent in vain. If it fails, its
/// error is Report::status.
Report fetch_and_save(const Client& client, const std::filesystem::path& folder,
                      const std::function<Result<std::vector<Document>>()>& fetch,
                      const Job& job = {}, const CallOptions& options = {});

/// Options for a Client that reads the folder in place of the service: its transport(), with no
/// credentials, quota or cache. Every call sees the files as they are then.
ClientOptions client_options(const std::filesystem::path& folder,
                             const std::filesystem::path& spare_folder = {});

/// Serves gets and searches from a folder, with views, masks, filters and paging, and uses no
/// network. A page that it lacks is NOT_FOUND, with the reason "NOT_IN_MIRROR". A search matches
/// words, not meaning, and an answer is the best passages. Client::status() is INVALID_ARGUMENT if
/// there is no such folder.
///
/// The first search builds an index in the folder, and later ones keep it up to date. If the folder
/// cannot be written, the index goes below `spare_folder`; without that, it lasts as long as the
/// client. In a build without SQLite, searches and answers are UNIMPLEMENTED.
TransportFactory transport(const std::filesystem::path& folder,
                           const std::filesystem::path& spare_folder = {});

}  // namespace devknowledge::mirror

#include "devknowledge/detail/base/end_header.hpp"
