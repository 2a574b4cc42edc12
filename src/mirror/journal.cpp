// The file is a line with the form, a line with the start, and then NAME TAB FACT for each name. A
// fact that was cut short matches nothing.
#include "journal.hpp"

#include <functional>

#include "devknowledge/json.hpp"
#include "text/lines.hpp"

namespace devknowledge::mirror {
namespace {

constexpr std::chrono::hours max_age(12);
constexpr const char* missing = "missing";

std::string heading(const Form& form) {
  return "devknowledge journal 2 " + std::string(extension_of(form)) +
         (form.front_matter ? " front matter" : "") +
         (form.view == DocumentView::Basic ? " basic" : "") + " (" + form.fields.to_string() + ')';
}

// The start of a page's fact: what the run did, and a hash of the file that it left. The page's
// other fields follow, as JSON.
std::string fact_of(Change change, const std::string& file) {
  return std::to_string(static_cast<int>(change)) + ' ' +
         std::to_string(std::hash<std::string>()(file)) + ' ';
}

}  // namespace

Journal::Journal(const OutDir& folder, Timestamp now) {
  const fs::path path = folder.run_folder() / "journal";
  const std::string text = read_file(path).value_or("");
  std::string_view rest = text;
  const bool same_form = take_line(rest) == heading(folder.form());
  const std::optional<Timestamp> start = parse_timestamp(take_line(rest));
  if (same_form && start && *start <= now && *start > now - max_age) {
    while (!rest.empty()) {
      const std::string_view line = take_line(rest);
      const std::size_t tab = line.find('\t');
      if (tab != line.npos) earlier_facts_[std::string(line.substr(0, tab))] = line.substr(tab + 1);
    }
  } else {
    const std::string start_lines = heading(folder.form()) + '\n' + format_timestamp(now);
    if (!replace_file(path, start_lines, folder.run_folder()).ok()) return;
  }
  file_.open(path, std::ios::binary | std::ios::app);
}

std::optional<Journal::Checked> Journal::checked(const std::string& name,
                                                 const std::string& file) const {
  const auto found = earlier_facts_.find(name);
  if (found == earlier_facts_.end()) return std::nullopt;
  for (const Change change : {Change::Unchanged, Change::Added, Change::Changed}) {
    const std::string fact = fact_of(change, file);
    if (!found->second.starts_with(fact)) continue;
    Result<Document> page = from_json<Document>(found->second.substr(fact.size()));
    if (page) return Checked{change, std::move(*page)};
  }
  return std::nullopt;
}

bool Journal::found_missing(const std::string& name) const {
  const auto found = earlier_facts_.find(name);
  return found != earlier_facts_.end() && found->second == missing;
}

void Journal::add_checked(const std::string& name, Checked checked, const std::string& file) {
  checked.page.content.clear();
  add(name, fact_of(checked.change, file) + to_json(checked.page));
}

void Journal::add_missing(const std::string& name) { add(name, missing); }

void Journal::add(const std::string& name, const std::string& fact) {
  file_ << '\n' << name << '\t' << fact << std::flush;
}

}  // namespace devknowledge::mirror
