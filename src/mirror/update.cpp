#include "devknowledge/mirror.hpp"

#include <utility>

#include "devknowledge/names.hpp"
#include "platform/file_lock.hpp"
#include "run.hpp"

namespace devknowledge::mirror {
namespace {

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
  if (Status made = make_ignored_folder(folder.local_folder()); !made.ok()) {
    return refusal(job, made);
  }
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
  for (std::vector<std::string>* names : {&job.names, &job.follow}) {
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
  return take_turn(client, folder, *ready, options, [](Run& run) { return run.update(); });
}

Report save(const Client& client, const fs::path& folder, const std::vector<Document>& pages,
            const Job& job, const CallOptions& options) {
  return take_turn(client, folder, job, options, [&pages](Run& run) { return run.save(pages); });
}

Report fetch_and_save(const Client& client, const fs::path& folder,
                      const std::function<Result<std::vector<Document>>()>& fetch, const Job& job,
                      const CallOptions& options) {
  return take_turn(client, folder, job, options, [&fetch](Run& run) {
    const Result<std::vector<Document>> pages = fetch();
    return pages ? run.save(*pages) : run.give_up(pages.status());
  });
}

}  // namespace devknowledge::mirror
