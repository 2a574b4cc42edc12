#include "conclusion.hpp"

#include "links.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
namespace {

std::size_t pages_kept(const Report& report) {
  return report.unchanged.size() + report.changed.size();
}

// A server that lacks very many of the pages may be the wrong one.
bool is_plausible(const Report& report) {
  const std::size_t gone = report.gone.size();
  const std::size_t kept = pages_kept(report);
  if (kept + report.added.size() == 0) return false;
  const bool is_at_most_a_fifth = gone <= kept / 4;
  const bool is_a_handful = gone <= 5 && gone <= kept;
  return is_at_most_a_fifth || is_a_handful;
}

Status prune(OutDir& folder, KnownNames& known, Report& report) {
  const std::size_t gone = report.gone.size();
  if (gone > 0 && !is_plausible(report)) {
    return {StatusCode::FailedPrecondition,
            "Nothing was pruned, as " + std::to_string(gone) + " of " +
                counted(gone + pages_kept(report), "page") +
                " went at once. Check the endpoint. If they are really gone, delete their files."};
  }
  // Written first, so that no crash can lose both a file and its name.
  for (const std::string& name : report.gone) known.add_pruned(name);
  if (Status status = known.save(folder); !status.ok()) return status;
  for (const std::string& name : report.gone) {
    if (const Status status = folder.remove(name); status.ok()) {
      report.pruned.insert(name);
    } else {
      report.failed[name] = status;
    }
  }
  return {};
}

// Dead names that nothing leads to are forgotten only by a run that changes the folder anyway, and
// that lacks no page which could link to them.
void forget_unseen(const Job& job, const Findings& found, const Report& report, KnownNames& known) {
  const bool is_quiet = report.added.empty() && report.changed.empty();
  if (is_quiet || !report.gone.empty() || !known.in_doubt().empty()) return;
  known.forget_missing([&](const std::string& name) {
    return is_within(name, job.follow) && !found.seen.contains(name);
  });
}

}  // namespace

Status conclude(const Job& job, const Findings& found, OutDir& folder, KnownNames& known,
                Report& report) {
  for (const std::string& name : found.missing) {
    if (known.is_saved_in(folder, name)) {
      report.gone.insert(name);
    } else if (found.linked.contains(name)) {
      ++report.dead_links;
    }
  }
  if (is_plausible(report)) {
    for (const std::string& name : found.called_missing) {
      known.add_missing(name, known.is_saved(name) || folder.has(name));
    }
  }
  if (report.unchecked > 0) return {};
  Status pruned = job.prune ? prune(folder, known, report) : Status();
  if (is_plausible(report)) {
    known.forget_pages([&folder](const std::string& name) { return folder.lacks(name); });
    forget_unseen(job, found, report, known);
  }
  return pruned;
}

}  // namespace devknowledge::mirror
