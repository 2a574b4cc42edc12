// --out-dir and --mirror: the options for a mirror, and its report.
#include "commands.hpp"
#include "devknowledge/mirror.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "output.hpp"

namespace devknowledge::tool {
namespace {

mirror::Job job_of(const Context& context, const mirror::Form& form) {
  return {.form = form, .overwrite = context.arguments.overwrite, .on_wait = [&context] {
            context.console->note("Waiting for another run on " + context.arguments.out_dir + '.');
          }};
}

// MinGW's equivalent() fails on a final slash, which canonical() removes.
bool is_same_folder(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return equivalent(canonical(a, ignored), canonical(b, ignored), ignored);
}

std::string names_json(const std::set<std::string>& names) {
  std::string list;
  for (const std::string& name : names) list += (list.empty() ? "" : ",") + quote(name);
  return '[' + list + ']';
}

std::string report_json(const mirror::Report& report) {
  return "{\"added\":" + names_json(report.added) + ",\"changed\":" + names_json(report.changed) +
         ",\"unchanged\":" + names_json(report.unchanged) + ",\"gone\":" + names_json(report.gone) +
         ",\"pruned\":" + names_json(report.pruned) +
         ",\"failed\":" + failures_json(report.failed) +
         ",\"deadLinks\":" + std::to_string(report.dead_links) +
         ",\"unchecked\":" + std::to_string(report.unchecked) + "}\n";
}

std::string summary(const mirror::Report& report) {
  const auto count = [](const auto& names, const char* what) {
    return std::to_string(names.size()) + what;
  };
  return count(report.added, " added, ") + count(report.changed, " changed, ") +
         count(report.unchanged, " unchanged, ") + count(report.gone, " gone, ") +
         count(report.failed, " failed") +
         (report.dead_links == 0 ? "" : "; " + counted(report.dead_links, "dead link")) + '.';
}

void tell(const Context& context, const mirror::Report& report) {
  Console& console = *context.console;
  for (const auto& [name, status] : report.failed) {
    report_page_error(console, name, status);
    if (status.reason() == "FULLER_FILE") console.note("--overwrite replaces it.");
  }
  for (const std::string& name : report.gone) {
    console.note((report.pruned.contains(name) ? "Gone, and removed: " : "Gone, but kept: ") +
                 one_line(document_url(name)));
  }
  console.fail(report.status);
  console.note(context.arguments.out_dir + ": " + summary(report));
  if (report.unchecked > 0) {
    console.note(std::to_string(report.unchecked) +
                 " not checked. The same command goes on from here.");
  }
  if (context.arguments.report || context.arguments.format != Format::Text) {
    console.print(report_json(report));
  }
}

}  // namespace

Status run_mirror(const Context& context, const Client& client, const mirror::Form& form,
                  const std::vector<std::string>& names) {
  const Arguments& arguments = context.arguments;
  if (arguments.offline && (arguments.prune || !arguments.follow.empty())) {
    return usage_error("--follow and --prune need the service, so they cannot be --offline.");
  }
  if (!arguments.follow.empty() && !mirror::has_content(form)) {
    return usage_error(
        "--follow finds links in the content, which this --view or --fields leaves out.");
  }
  mirror::Job job = job_of(context, form);
  job.names = names;
  job.prune = arguments.prune;
  job.check_all_dead = arguments.refresh;
  for (const std::string& prefix : arguments.follow) {
    const Result<std::string> name = document_name(prefix);
    if (!name) return usage_error("--follow takes the start of a URL. " + name.status().message());
    job.follow.push_back(*name);
  }
  job.on_progress = [&context](std::size_t done, std::size_t total) {
    context.console->set_done(done, total);
  };
  context.console->start_job(names.size(), context.quota());
  const mirror::Report report =
      mirror::update(client, to_path(arguments.out_dir), job, context.call_options());
  context.console->start_job(0, {});
  if (!report.added.empty()) context.say_age(report.oldest, "The oldest page");
  tell(context, report);
  return {};
}

Result<Client> open_mirror(const Context& context) {
  const Arguments& arguments = context.arguments;
  const char* setting = "--mirror or DEVKNOWLEDGE_MIRROR";
  const std::filesystem::path folder = to_path(arguments.mirror);
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) {
    if (Status status = refuse_placeholder(setting, arguments.mirror); !status.ok()) return status;
    if (Status status = refuse_secret(setting, arguments.mirror, "a folder"); !status.ok()) {
      return status;
    }
  }
  // With the variable set, a daily update would otherwise find nothing new, ever.
  if (arguments.prune || is_same_folder(folder, to_path(arguments.out_dir))) {
    return usage_error("To update a mirror or to prune takes the service, but " +
                       std::string(setting) + " reads a folder in its place. Add --mirror none.");
  }
  const std::filesystem::path cache = own_cache_folder();
  ClientOptions options = mirror::client_options(folder, cache.empty() ? cache : cache / "indexes");
  options.observer = context.console;
  const Client client(std::move(options));
  if (Status status = client.status(); !status.ok()) return status;
  return client;
}

Status save_pages(const Context& context, const Client& client, const mirror::Form& form,
                  const std::function<Result<std::vector<Document>>()>& fetch) {
  bool has_fetched = false;
  const auto fetch_and_note = [&] {
    Result<std::vector<Document>> pages = fetch();
    has_fetched = pages.ok();
    return pages;
  };
  const mirror::Report report =
      mirror::fetch_and_save(client, to_path(context.arguments.out_dir), fetch_and_note,
                             job_of(context, form), context.call_options());
  if (!has_fetched) return report.status;
  tell(context, report);
  return {};
}

}  // namespace devknowledge::tool
