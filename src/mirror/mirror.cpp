#include "mirror.hpp"

#include <algorithm>
#include <stop_token>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "journal.hpp"
#include "known_names.hpp"
#include "links.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
namespace {

using Names = std::vector<std::string>;

// One dead name fails a batch, so each kind of name keeps to batches of its own.
enum BatchGroup : std::uint32_t { Saved = 1, Listed, Linked, FirstOfDead };

class Run {
 public:
  Run(const Client& client, OutDir& folder, const Job& job, CallOptions options,
      std::stop_source stop, KnownNames known)
      : client_(client),
        folder_(folder),
        job_(job),
        options_(std::move(options)),
        known_(std::move(known)),
        journal_(folder, client.clock().wall_time()),
        listed_(job.names.begin(), job.names.end()),
        stop_(std::move(stop)) {
    options_.stop_token(stop_.get_token());
  }

  Report execute() {
    for (const std::string& name : job_.names) want(name);
    for (const std::string& name : job_.follow.empty() ? Names() : folder_.names()) {
      if (is_within(name, job_.follow)) want(name);
    }
    if (seen_.empty()) {
      for (const std::string& prefix : job_.follow) want(prefix);
    }
    while (!waiting_.empty() && !stop_.stop_requested()) check_wave(std::exchange(waiting_, {}));
    report_.unchecked = seen_.size() - done_;
    conclude();
    return std::move(report_);
  }

 private:
  bool offline() const { return options_.cache() == CacheMode::Offline; }

  void want(const std::string& name) {
    if (seen_.insert(name).second) waiting_.push_back(name);
  }

  void follow_links(const std::string& name, const std::string& markdown) {
    if (job_.follow.empty()) return;
    for (const std::string& target : linked_names(name, markdown)) {
      if (!is_within(target, job_.follow)) continue;
      linked_.insert(target);
      want(target);
    }
  }

  // A user's own file also has a name that the service calls missing.
  bool is_saved_page(const std::string& name) {
    const bool vouched =
        known_.pages.contains(name) || listed_.contains(name) || linked_.contains(name);
    return vouched && folder_.has(name);
  }

  BatchGroup group_of(const std::string& name) {
    if (folder_.has(name)) return Saved;
    return listed_.contains(name) ? Listed : Linked;
  }

  // Sorted, since dead names tend to be neighbours.
  void check_wave(Names wave) {
    std::sort(wave.begin(), wave.end());
    std::map<BatchGroup, Names> groups;
    Names dead;
    for (std::string& name : wave) {
      if (settle_without_request(name)) continue;
      if (known_.dead.contains(name)) {
        dead.push_back(std::move(name));
      } else {
        const BatchGroup group = group_of(name);
        groups[group].push_back(std::move(name));
      }
    }
    for (const auto& [group, names] : groups) fetch(names, group);
    fetch_singly(dead);
  }

  bool settle_without_request(const std::string& name) {
    const std::optional<std::string> file = journal_.empty() ? std::nullopt : folder_.read(name);
    if (const std::optional<Change> change = file ? journal_.checked(name, *file) : std::nullopt) {
      found_page(name, *change, parse(*file, folder_.form()).content);
      return true;
    }
    const bool is_due = job_.check_all_dead || known_.is_due(name, client_.clock().wall_time());
    const bool is_dead = journal_.found_missing(name) || (known_.dead.contains(name) && !is_due);
    // To fail for a name or remove its file takes the service's word in this very run.
    if (!is_dead || listed_.contains(name) || (job_.prune && folder_.has(name))) return false;
    missing_.insert(name);
    count_done();
    return true;
  }

  BatchGetRequest request_for(Names names) const {
    return BatchGetRequest(std::move(names))
        .view(folder_.form().view)
        .fields(folder_.form().fields);
  }

  void fetch(const Names& names, BatchGroup group) {
    const auto each = [&](const Result<Document>& page, const Progress& progress) {
      take(names[progress.done - 1], page);
    };
    client_.batch_get_each(request_for(names), each, CallOptions(options_).batch_group(group));
  }

  void fetch_singly(const Names& names) {
    std::vector<Future<std::vector<Result<Document>>>> replies;
    replies.reserve(names.size());
    CallOptions options = CallOptions(options_).priority(Priority::Bulk);
    std::uint32_t group = FirstOfDead;
    for (const std::string& name : names) {
      replies.push_back(client_.batch_get_async(request_for({name}), options.batch_group(group++)));
    }
    for (std::size_t i = 0; i < names.size(); ++i) take(names[i], replies[i].get()->front());
  }

  void take(const std::string& name, const Result<Document>& page) {
    const Result<SavedFile> file = page ? folder_.save(name, *page) : page.status();
    const Status& status = file.status();
    report_.oldest = std::max(report_.oldest, page.age());
    if (file) {
      if (!offline()) journal_.add_checked(name, file->change, file->text);
      return found_page(name, file->change, page->content);
    }
    const bool is_own_fault =
        page ? status.code() != StatusCode::DataLoss : scope_of(status) == Scope::Document;
    if (!is_own_fault) return stop_for(status);
    if (cause_of(status) == Cause::Missing) {
      if (!folder_.has(name)) journal_.add_missing(name);
      missing_.insert(name);
      if (listed_.contains(name)) report_.failed.emplace(name, status);
    } else {
      // A link that the service refuses to read as a name is as good as dead.
      const bool is_bad_link =
          cause_of(status) == Cause::Request && !listed_.contains(name) && !folder_.has(name);
      if (is_bad_link) {
        missing_.insert(name);
      } else {
        report_.failed.emplace(name, status);
      }
      follow_links(name, parse(folder_.read(name).value_or(""), folder_.form()).content);
    }
    count_done();
  }

  void found_page(const std::string& name, Change change, const std::string& markdown) {
    report_.pages_with(change).insert(name);
    known_.pages.insert(name);
    known_.dead.erase(name);
    follow_links(name, markdown);
    count_done();
  }

  void stop_for(const Status& status) {
    if (report_.status.ok()) report_.status = status;
    stop_.request_stop();
  }

  void count_done() {
    ++done_;
    if (job_.on_progress) job_.on_progress(done_, seen_.size());
  }

  void conclude() {
    for (const std::string& name : missing_) {
      if (is_saved_page(name)) {
        report_.gone.insert(name);
        known_.pages.insert(name);
      } else if (linked_.contains(name)) {
        ++report_.dead_links;
      }
    }
    const bool finished = report_.unchecked == 0;
    if (finished && job_.prune) prune();
    // A server that lacks so many of the pages may be the wrong one.
    if (is_plausible()) known_.dead.insert(missing_.begin(), missing_.end());
    if (finished && is_plausible()) forget_unseen();
    const Status saved = offline() ? Status() : known_.save(folder_);
    if (report_.status.ok()) report_.status = saved;
    journal_.close();
    if (finished && saved.ok()) folder_.end_run();
  }

  std::size_t pages_kept() const { return report_.unchanged.size() + report_.changed.size(); }

  bool is_plausible() const {
    const std::size_t gone = report_.gone.size();
    const bool few = gone <= pages_kept() / 4 || (gone <= pages_kept() && gone <= 5);
    return few && pages_kept() + report_.added.size() > 0;
  }

  void prune() {
    const std::size_t gone = report_.gone.size();
    if (gone > 0 && !is_plausible()) {
      report_.status = {
          StatusCode::FailedPrecondition,
          "Nothing was pruned, as " + std::to_string(gone) + " of " +
              counted(gone + pages_kept(), "page") +
              " went at once. Check the endpoint. If they are really gone, delete their files."};
      return;
    }
    for (const std::string& name : report_.gone) {
      if (const Status status = folder_.remove(name); !status.ok()) {
        report_.failed[name] = status;
        continue;
      }
      report_.pruned.insert(name);
      // The next run will not come upon it, and must find nothing to change.
      if (!linked_.contains(name) && !listed_.contains(name)) seen_.erase(name);
    }
  }

  // Keeps the file small: out go the pages without a file, and the dead names that nothing leads
  // to.
  void forget_unseen() {
    std::erase_if(known_.pages, [this](const std::string& name) { return !folder_.has(name); });
    std::erase_if(known_.dead, [this](const std::string& name) {
      return is_within(name, job_.follow) && !seen_.contains(name);
    });
  }

  const Client& client_;
  OutDir& folder_;
  const Job& job_;
  CallOptions options_;
  KnownNames known_;
  Journal journal_;
  const std::set<std::string> listed_;
  std::set<std::string> linked_;
  std::set<std::string> seen_;
  std::set<std::string> missing_;
  Names waiting_;
  std::size_t done_ = 0;
  Report report_;
  std::stop_source stop_;
};

}  // namespace

Report run(const Client& client, OutDir& folder, const Job& job, CallOptions options,
           std::stop_source stop) {
  Result<KnownNames> known = KnownNames::load(folder);
  Report refused;
  refused.status = known ? folder.begin_run() : known.status();
  refused.unchecked = job.names.size();
  if (!refused.status.ok()) return refused;
  if (options.cache() != CacheMode::Offline) options.cache(CacheMode::Refresh);
  options = client.for_steps(std::move(options));
  return Run(client, folder, job, std::move(options), std::move(stop), std::move(*known)).execute();
}

}  // namespace devknowledge::mirror
