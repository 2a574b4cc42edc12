#include "run.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "devknowledge/classifier.hpp"
#include "devknowledge/names.hpp"
#include "links.hpp"

namespace devknowledge::mirror {
namespace {

std::set<std::string>& pages_with(Change change, Report& report) {
  if (change == Change::Added) return report.added;
  return change == Change::Changed ? report.changed : report.unchanged;
}

}  // namespace

Run::Run(const Client& client, OutDir& folder, const Job& job, CallOptions options,
         KnownNames known)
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

Report Run::update() {
  for (const std::string& name : job_.names) want(name);
  if (!job_.follow.empty()) want_followed_names();
  while (!waiting_.empty() && !stop_.stop_requested()) check_wave(std::exchange(waiting_, {}));
  report_.unchecked = found_.seen.size() - done_;
  return finish();
}

Report Run::save(const std::vector<Document>& pages) {
  for (const Document& page : pages) {
    const Result<std::string> name = document_name(page.name);
    if (name) {
      take(*name, page);
    } else {
      report_.failed.emplace(page.name, name.status());
    }
  }
  return finish();
}

Report Run::give_up(const Status& reason) {
  stop_for(reason);
  return finish();
}

void Run::want(const std::string& name) {
  if (found_.seen.insert(name).second) waiting_.push_back(name);
}

// The pages in the folder, or else the prefixes themselves, and the missing names in doubt.
void Run::want_followed_names() {
  const OutDir::Names saved = folder_.names();
  report_.status = saved.status;
  for (const std::string& name : saved.found) {
    if (is_within(name, job_.follow)) want(name);
  }
  if (found_.seen.empty()) {
    for (const std::string& prefix : job_.follow) want(prefix);
  }
  for (const std::string& name : known_.in_doubt()) {
    if (is_within(name, job_.follow)) want(name);
  }
}

void Run::follow_link(const std::string& target) {
  if (!is_within(target, job_.follow)) return;
  found_.linked.insert(target);
  want(target);
}

void Run::follow_links(const std::string& name, const std::string& uri,
                       const std::string& markdown) {
  if (job_.follow.empty()) return;
  for (const std::string& target : linked_names(name, uri, markdown)) follow_link(target);
}

// If one name is back, the others may have gone missing with it.
void Run::ask_for_all_missing() {
  if (std::exchange(a_name_came_back_, true)) return;
  known_.doubt_all();
  for (std::string& name : std::exchange(not_asked_, {})) {
    --done_;
    found_.missing.erase(name);
    waiting_.push_back(std::move(name));
  }
}

// Sorted, since dead names tend to be neighbours.
void Run::check_wave(Names wave) {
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

bool Run::settle_without_request(const std::string& name) {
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

bool Run::must_ask(const std::string& name) {
  // To fail for a name or remove its file takes the service's word in this very run.
  if (listed_.contains(name) || known_.is_saved_in(folder_, name) || !known_.was_missing(name)) {
    return true;
  }
  if (a_name_came_back_) return true;
  return !journal_.found_missing(name) && (job_.check_all_dead || known_.is_due(name));
}

Run::BatchGroup Run::group_of(const std::string& name) {
  if (folder_.has(name)) return Saved;
  return listed_.contains(name) ? Listed : Linked;
}

// The catalog keeps these fields, whatever the files hold.
BatchGetRequest Run::request_for(Names names) const {
  const auto& field = fields::document;
  DocumentMask mask = folder_.form().fields;
  if (!mask.empty()) mask = mask | field.uri | field.title | field.description | field.update_time;
  return BatchGetRequest(std::move(names)).view(folder_.form().view).fields(mask);
}

void Run::fetch(const Names& names, BatchGroup group) {
  const auto each = [&](const Result<Document>& page, const Progress& progress) {
    take(names[progress.done - 1], page);
  };
  client_.batch_get_each(request_for(names), each, CallOptions(options_).batch_group(group));
}

void Run::fetch_singly(const Names& names) {
  std::vector<Future<std::vector<Result<Document>>>> replies;
  replies.reserve(names.size());
  CallOptions options = CallOptions(options_).priority(Priority::Bulk);
  std::uint32_t group = FirstOfDead;
  for (const std::string& name : names) {
    options.batch_group(group);
    ++group;
    replies.push_back(client_.batch_get_async(request_for({name}), options));
  }
  for (std::size_t i = 0; i < names.size(); ++i) take(names[i], replies[i].get()->front());
}

void Run::take(const std::string& name, const Result<Document>& page) {
  const Result<SavedFile> file = page ? folder_.save(name, *page) : page.status();
  const Status& status = file.status();
  report_.oldest = std::max(report_.oldest, page.age());
  if (file) {
    if (!offline()) journal_.add_checked(name, {file->change, *page}, file->text);
    return found_page(name, *page, file->change);
  }
  // A full disk concerns every page.
  const bool concerns_only_this_page =
      page ? status.code() != StatusCode::DataLoss : scope_of(status) == Scope::Document;
  if (!concerns_only_this_page) return stop_for(status);
  // A link that the service refuses to read as a name is as good as dead.
  const bool is_bad_link =
      cause_of(status) == Cause::Request && !listed_.contains(name) && !folder_.has(name);
  if (cause_of(status) == Cause::Missing || is_bad_link) {
    journal_.add_missing(name);
    found_.called_missing.insert(name);
    found_missing(name);
    if (listed_.contains(name)) report_.failed.emplace(name, status);
  } else {
    report_.failed.emplace(name, status);
    const std::string kept = folder_.read(name).value_or("");
    follow_links(name, known_.uri_of(name), parse(kept, folder_.form()).content);
  }
  count_done();
}

void Run::found_page(const std::string& name, const Document& page, Change change) {
  // An offline copy that was not written says nothing about the file.
  if (!offline() || change == Change::Added) {
    const bool came_back = known_.was_missing(name);
    const bool is_retitled = known_.add_page(name, page, change);
    if (is_retitled && change == Change::Unchanged) change = Change::Changed;
    if (came_back) ask_for_all_missing();
  }
  pages_with(change, report_).insert(name);
  follow_links(name, page.uri, page.content);
  count_done();
}

void Run::found_missing(const std::string& name) {
  found_.missing.insert(name);
  if (const std::optional<std::string> folder_page = folder_page_name(name)) {
    follow_link(*folder_page);
  }
}

void Run::stop_for(const Status& status) {
  if (report_.status.ok()) report_.status = status;
  stop_.request_stop();
}

void Run::count_done() {
  ++done_;
  if (job_.on_progress) job_.on_progress(done_, found_.seen.size());
}

Report Run::finish() {
  // An offline run has not asked the service.
  if (offline()) found_.called_missing.clear();
  const Status concluded = conclude(job_, found_, folder_, known_, report_);
  const Status saved = known_.save(folder_);
  if (report_.status.ok()) report_.status = concluded.ok() ? saved : concluded;
  journal_.close();
  if (report_.unchecked == 0 && saved.ok()) folder_.end_run();
  return std::move(report_);
}

}  // namespace devknowledge::mirror
