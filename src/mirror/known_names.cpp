#include "known_names.hpp"

#include <algorithm>

#include "corpus/folder.hpp"
#include "devknowledge/names.hpp"

namespace devknowledge::mirror {
namespace {

using corpus::Catalog;
using corpus::Day;
using std::chrono::days;

constexpr days doubt_for_link(1);
constexpr days doubt_for_page(7);
// Not seven, or a job that runs each Monday would always check the same names.
constexpr unsigned days_in_cycle = 6;
constexpr Day never_asked{};

fs::path catalog_file(const OutDir& folder) {
  return corpus::catalog_path(folder.root(), folder.form().json);
}

// It has the form of a catalog.
fs::path days_asked_file(const OutDir& folder) {
  return folder.local_folder() / catalog_file(folder).filename();
}

// The same on every machine, unlike std::hash.
unsigned day_in_cycle(const std::string& name) {
  unsigned sum = 0;
  for (const char c : name) sum = (sum * 31 + static_cast<unsigned char>(c)) % 65521;
  return sum % days_in_cycle;
}

Day last_turn(const std::string& name, Day today) {
  const auto number = static_cast<unsigned>(today.time_since_epoch().count());
  return today - days((number + days_in_cycle - day_in_cycle(name)) % days_in_cycle);
}

}  // namespace

Result<KnownNames> KnownNames::load(const OutDir& folder, Timestamp now) {
  Result<Catalog> catalog = Catalog::load(catalog_file(folder));
  if (!catalog) return catalog.status();
  KnownNames known;
  known.today_ = std::chrono::floor<days>(now);
  known.catalog_ = std::move(*catalog);
  // Format 1 believed a single sighting.
  for (auto& [name, day] : known.catalog_.missing) {
    if (day == Day()) day = known.today_ + doubt_for_link;
  }
  known.load_days_asked(folder);
  return known;
}

// A fresh clone cannot know them. It takes it that a job has run at least weekly, and that
// yesterday's turn was not missed.
void KnownNames::load_days_asked(const OutDir& folder) {
  Result<Catalog> asked = Catalog::load(days_asked_file(folder));
  if (!asked) asked = Catalog();
  for (const auto& [name, end_of_doubt] : catalog_.missing) {
    const bool surely_confirmed = end_of_doubt + std::chrono::weeks(1) <= today_;
    const Day guess = surely_confirmed ? today_ - days(1) : never_asked;
    const auto found = asked->missing.find(name);
    last_asked_[name] = found == asked->missing.end() ? guess : found->second;
  }
}

Status KnownNames::save(const OutDir& folder) const {
  const auto write = [&folder](const fs::path& path, const Catalog& catalog) {
    const std::string text = catalog.text();
    const bool is_same = is_same_text(read_file(path).value_or(Catalog().text()), text);
    return is_same ? Status() : replace_file(path, text, folder.run_folder());
  };
  if (Status status = write(catalog_file(folder), catalog_); !status.ok()) return status;
  return write(days_asked_file(folder), {.pages = {}, .missing = last_asked_});
}

bool KnownNames::is_in_doubt(const std::string& name) const {
  return last_asked_.at(name) < catalog_.missing.at(name);
}

bool KnownNames::is_due(const std::string& name) const {
  const Day turn = last_turn(name, today_);
  return is_in_doubt(name) || turn == today_ || turn > last_asked_.at(name);
}

std::vector<std::string> KnownNames::in_doubt() const {
  std::vector<std::string> names;
  for (const auto& [name, day] : catalog_.missing) {
    if (is_in_doubt(name)) names.push_back(name);
  }
  return names;
}

std::string KnownNames::uri_of(const std::string& name) const {
  return catalog_.fields_of(name).uri;
}

bool KnownNames::add_page(const std::string& name, const Document& page, Change change) {
  catalog_.missing.erase(name);
  last_asked_.erase(name);
  const Document kept = catalog_.fields_of(name);
  const bool is_retitled = kept != Document() && kept.title != page.title;
  // The service moves the time of pages that have not changed.
  const bool keeps_time = change == Change::Unchanged && kept.update_time != Timestamp();
  catalog_.pages[name] =
      to_json(Document{.uri = page.uri == document_url(name) ? "" : page.uri,
                       .description = page.description,
                       .title = page.title,
                       .update_time = keeps_time ? kept.update_time : page.update_time});
  return is_retitled;
}

void KnownNames::add_missing(const std::string& name, bool has_file) {
  catalog_.missing.try_emplace(name, today_ + (has_file ? doubt_for_page : doubt_for_link));
  last_asked_[name] = today_;
}

void KnownNames::add_pruned(const std::string& name) {
  catalog_.missing[name] = today_ + doubt_for_page;
  last_asked_[name] = today_;
}

void KnownNames::doubt_all() {
  for (auto& [name, day] : last_asked_) day = never_asked;
}

void KnownNames::forget_pages(const Selection& selected) {
  std::erase_if(catalog_.pages, [&](const auto& entry) { return selected(entry.first); });
}

void KnownNames::forget_missing(const Selection& selected) {
  const auto has_selected_name = [&](const auto& entry) { return selected(entry.first); };
  std::erase_if(catalog_.missing, has_selected_name);
  std::erase_if(last_asked_, has_selected_name);
}

}  // namespace devknowledge::mirror
