#include "devknowledge/mirror.hpp"

#include <algorithm>
#include <stop_token>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/names.hpp"
#include "journal.hpp"
#include "known_names.hpp"
#include "links.hpp"
#include "platform/file_lock.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
namespace {

using Names = std::vector<std::string>;

// One dead name fails a batch, so each kind of name keeps to batches of its own.
enum BatchGroup : std::uint32_t { Saved = 1, Listed, Linked, FirstOfDead };

class Run {
 public:
  Run(const Client& client, OutDir& folder, const Job& job, CallOptions options, KnownNames known)
      : client_(client),
        folder_(folder),
        job_(job),
        options_(std::move(options)),
        known_(std::move(known)),
        journal_(folder, client.clock().wall_time()),
        listed_(job.names.begin(), job.names.end()),
        on_callers_stop_(options_.stop_token(), [this] { stop_.request_stop(); }) {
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
    for (const std::string& name : known_.in_doubt()) {
      if (is_within(name, job_.follow)) want(name);
    }
    while (!waiting_.empty() && !stop_.stop_requested()) check_wave(std::exchange(waiting_, {}));
    report_.unchecked = seen_.size() - done_;
    conclude();
    return std::move(report_);
  }

  Report save(const std::vector<Document>& pages) {
    for (const Document& page : pages) {
      const Result<std::string> name = document_name(page.name);
      if (name) {
        take(*name, page);
      } else {
        report_.failed.emplace(page.name, name.status());
      }
    }
    conclude();
    return std::move(report_);
  }

 private:
  bool offline() const { return options_.cache() == CacheMode::Offline; }

  std::set<std::string>& pages_with(Change change) {
    if (change == Change::Added) return report_.added;
    return change == Change::Changed ? report_.changed : report_.unchanged;
  }

  void want(const std::string& name) {
    if (seen_.insert(name).second) waiting_.push_back(name);
  }

  void follow_link(const std::string& target) {
    if (!is_within(target, job_.follow)) return;
    linked_.insert(target);
    want(target);
  }

  void follow_links(const std::string& name, const std::string& uri, const std::string& markdown) {
    if (job_.follow.empty()) return;
    for (const std::string& target : linked_names(name, uri, markdown)) follow_link(target);
  }

  // A user's own file also has a name that the service calls missing.
  bool is_saved_page(const std::string& name) { return known_.is_saved(name) && folder_.has(name); }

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
      if (known_.was_missing(name)) {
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
    if (auto checked = file ? journal_.checked(name, *file) : std::nullopt) {
      checked->page.content = parse(*file, folder_.form()).content;
      found_page(name, checked->page, checked->change);
      return true;
    }
    if (must_ask(name)) return false;
    not_asked_.push_back(name);
    found_missing(name);
    count_done();
    return true;
  }

  bool must_ask(const std::string& name) {
    // To fail for a name or remove its file takes the service's word in this very run.
    if (listed_.contains(name) || is_saved_page(name) || !known_.was_missing(name)) return true;
    if (a_name_came_back_) return true;
    return !journal_.found_missing(name) && (job_.check_all_dead || known_.is_due(name));
  }

  // The catalog keeps these fields, whatever the files hold.
  BatchGetRequest request_for(Names names) const {
    const auto& field = fields::document;
    DocumentMask mask = folder_.form().fields;
    if (!mask.empty())
      mask = mask | field.uri | field.title | field.description | field.update_time;
    return BatchGetRequest(std::move(names)).view(folder_.form().view).fields(mask);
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
      if (!offline()) journal_.add_checked(name, {file->change, *page}, file->text);
      return found_page(name, *page, file->change);
    }
    const bool is_own_fault =
        page ? status.code() != StatusCode::DataLoss : scope_of(status) == Scope::Document;
    if (!is_own_fault) return stop_for(status);
    // A link that the service refuses to read as a name is as good as dead.
    const bool is_bad_link =
        cause_of(status) == Cause::Request && !listed_.contains(name) && !folder_.has(name);
    if (cause_of(status) == Cause::Missing || is_bad_link) {
      journal_.add_missing(name);
      called_missing_.insert(name);
      found_missing(name);
      if (listed_.contains(name)) report_.failed.emplace(name, status);
    } else {
      report_.failed.emplace(name, status);
      const std::string kept = folder_.read(name).value_or("");
      follow_links(name, known_.uri_of(name), parse(kept, folder_.form()).content);
    }
    count_done();
  }

  void found_page(const std::string& name, const Document& page, Change change) {
    // An offline copy that was not written says nothing about the file.
    if (!offline() || change == Change::Added) {
      const bool came_back = known_.was_missing(name);
      const bool is_retitled = known_.add_page(name, page, change);
      if (is_retitled && change == Change::Unchanged) change = Change::Changed;
      if (came_back) ask_for_all_missing();
    }
    pages_with(change).insert(name);
    follow_links(name, page.uri, page.content);
    count_done();
  }

  void found_missing(const std::string& name) {
    missing_.insert(name);
    if (const std::optional<std::string> folder_page = folder_page_name(name)) {
      follow_link(*folder_page);
    }
  }

  // If one name is back, the others may have gone missing with it.
  void ask_for_all_missing() {
    if (std::exchange(a_name_came_back_, true)) return;
    known_.doubt_all();
    for (std::string& name : std::exchange(not_asked_, {})) {
      --done_;
      missing_.erase(name);
      waiting_.push_back(std::move(name));
    }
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
      } else if (linked_.contains(name)) {
        ++report_.dead_links;
      }
    }
    const bool finished = report_.unchecked == 0;
    // A server that lacks so many of the pages may be the wrong one.
    if (is_plausible() && !offline()) {
      for (const std::string& name : called_missing_) {
        known_.add_missing(name, known_.is_saved(name) || folder_.has(name));
      }
    }
    if (finished && job_.prune) prune();
    if (finished && is_plausible()) forget_unseen();
    const Status saved = known_.save(folder_);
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
    // Written first, so that no crash can lose both a file and its name.
    for (const std::string& name : report_.gone) known_.add_pruned(name);
    report_.status = known_.save(folder_);
    if (!report_.status.ok()) return;
    for (const std::string& name : report_.gone) {
      if (const Status status = folder_.remove(name); status.ok()) {
        report_.pruned.insert(name);
      } else {
        report_.failed[name] = status;
      }
    }
  }

  // Keeps the catalog small: out go the pages without a file, and the dead names that nothing leads
  // to. Those wait for a run that changes the folder anyway, and that lacks no page with links.
  void forget_unseen() {
    known_.forget_pages([this](const std::string& name) { return !folder_.has(name); });
    const bool is_quiet = report_.added.empty() && report_.changed.empty();
    if (is_quiet || !report_.gone.empty() || !known_.in_doubt().empty()) return;
    known_.forget_missing([this](const std::string& name) {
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
  std::set<std::string> called_missing_;  // Those of them that the service was asked for.
  Names not_asked_;                       // The others.
  bool a_name_came_back_ = false;
  Names waiting_;
  std::size_t done_ = 0;
  Report report_;
  std::stop_source stop_;  // For the caller, and for an error that ends the run.
  std::stop_callback<std::function<void()>> on_callers_stop_;
};

Status wait_for(const FileLock& lock, const Client& client, const Job& job,
                const CallOptions& options) {
  if (lock.try_lock()) return {};
  if (job.on_wait) job.on_wait();
  const auto is_stopped = [&] { return options.stop_token().stop_requested(); };
  const auto gives_up = [&] { return is_stopped() || client.clock().now() >= options.deadline(); };
  if (lock.lock_unless(gives_up)) return {};
  return {is_stopped() ? StatusCode::Cancelled : StatusCode::DeadlineExceeded,
          "Another run is still updating the folder. Try again when it has finished."};
}

Report refusal(const Job& job, Status status) {
  Report report;
  report.unchecked = job.names.size();
  report.status = std::move(status);
  return report;
}

// Does `work` while no other run has the folder.
Report take_turn(const Client& client, const fs::path& root, const Job& job,
                 const CallOptions& given, const std::function<Report(Run&)>& work) {
  if (root.empty()) return refusal(job, {StatusCode::InvalidArgument, "The folder has no name."});
  CallOptions options = client.for_steps(given);
  // An offline copy may be older than the file.
  Overwrite overwrite = Overwrite::Never;
  if (options.cache() != CacheMode::Offline) {
    options.cache(CacheMode::Refresh);
    overwrite = job.overwrite ? Overwrite::Always : Overwrite::UnlessFuller;
  }
  OutDir folder(root, job.form, overwrite);
  if (Status made = make_ignored_folder(folder.local_folder()); !made.ok())
    return refusal(job, made);
  const FileLock lock(folder.local_folder() / "lock");
  if (Status held = wait_for(lock, client, job, options); !held.ok()) return refusal(job, held);
  Result<KnownNames> known = KnownNames::load(folder, client.clock().wall_time());
  if (!known) return refusal(job, known.status());
  if (Status begun = folder.begin_run(); !begun.ok()) return refusal(job, begun);
  Run run(client, folder, job, std::move(options), std::move(*known));
  return work(run);
}

// The job with resource names in place of its URLs.
Result<Job> prepared(Job job, const CallOptions& options) {
  if (options.cache() == CacheMode::Offline && (job.prune || !job.follow.empty())) {
    return Status(StatusCode::InvalidArgument,
                  "An offline run can neither follow links nor prune.");
  }
  if (!job.follow.empty() && !has_content(job.form)) {
    return Status(StatusCode::InvalidArgument,
                  "Links are followed from the content, which this view or mask leaves out.");
  }
  for (Names* names : {&job.names, &job.follow}) {
    for (std::string& name : *names) {
      Result<std::string> resource = document_name(name);
      if (!resource) return resource.status();
      name = std::move(*resource);
    }
  }
  return job;
}

}  // namespace

Report update(const Client& client, const fs::path& folder, const Job& job,
              const CallOptions& options) {
  const Result<Job> ready = prepared(job, options);
  if (!ready) return refusal(job, ready.status());
  return take_turn(client, folder, *ready, options, [](Run& run) { return run.execute(); });
}

Report save(const Client& client, const fs::path& folder, const std::vector<Document>& pages,
            const Job& job, const CallOptions& options) {
  return take_turn(client, folder, job, options, [&pages](Run& run) { return run.save(pages); });
}

}  // namespace devknowledge::mirror
