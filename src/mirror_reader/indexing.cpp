#include "indexing.hpp"

#include <functional>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "corpus/methods.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/settings.hpp"
#include "terms.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
namespace {

// So that a process that is killed has not worked in vain.
constexpr std::size_t bytes_between_commits = std::size_t{16} << 20U;

struct IndexedPage {
  std::int64_t id;
  std::string stamp;
  std::int64_t hash;
};

// What chunks lie under. The tabs of a sample belong to the section around them.
struct Place {
  std::int64_t first_chunk = 0;
  std::string url;
  std::string above;
  std::string heading;
};

Place place_opened_by(const markdown::Chunk& chunk, std::int64_t id, const std::string& title) {
  std::vector<std::string> headings = chunk.headings;
  if (headings.empty() || headings.front() != title) headings.insert(headings.begin(), title);
  Place place{id, chunk.url, "", headings.back()};
  headings.pop_back();
  for (const std::string& heading : headings) place.above += heading + '\n';
  return place;
}

std::int64_t hash_of(const Document& page) {
  const std::string all = to_json(corpus::basic_view(page)) + page.content;
  return static_cast<std::int64_t>(std::hash<std::string>()(all));
}

class Indexer {
 public:
  Indexer(Database& database, const corpus::Folder& folder, std::stop_token stop)
      : database_(database), folder_(folder), stop_(std::move(stop)) {}

  // FTS5 is fast only while the ids rise, so all removals come first, in order.
  Status run(const Listing& listing) {
    database_.script("BEGIN");
    database_.change("UPDATE state SET stamp = ''");
    std::map<std::string, IndexedPage> indexed = indexed_pages();
    std::vector<const PageFile*> to_add;
    for (const PageFile& file : listing.files) {
      const auto found = indexed.find(file.path);
      if (found != indexed.end() && keep(file, found->second)) {
        indexed.erase(found);
      } else {
        to_add.push_back(&file);
      }
    }
    std::set<std::int64_t> to_remove;
    for (const auto& [path, page] : indexed) to_remove.insert(page.id);
    for (const std::int64_t id : to_remove) remove(id);
    for (const PageFile* file : to_add) add(*file);
    if (goes_on() && unreadable_.ok())
      database_.change("UPDATE state SET stamp = ?", listing.stamp);
    database_.script("COMMIT");
    if (stop_.stop_requested()) database_.fail({StatusCode::Cancelled, "The search was stopped."});
    return unreadable_;
  }

 private:
  bool goes_on() const { return database_.ok() && !stop_.stop_requested(); }

  std::map<std::string, IndexedPage> indexed_pages() {
    std::map<std::string, IndexedPage> pages;
    for_each_row(database_, "SELECT path, id, stamp, hash FROM pages", [&pages](sqlite3_stmt* row) {
      pages[text_in(row, 0)] = {sqlite3_column_int64(row, 1), text_in(row, 2),
                                sqlite3_column_int64(row, 3)};
    });
    return pages;
  }

  // A page's title can change in the catalog alone.
  std::string stamp_of(const PageFile& file) const {
    if (file.stamp.empty()) return {};
    const std::size_t entry = std::hash<std::string_view>()(folder_.catalog_entry(file.path));
    return file.stamp + ' ' + std::to_string(entry);
  }

  // Whether the page is still the same. A checkout or a copy changes stamps, but not pages.
  bool keep(const PageFile& file, const IndexedPage& indexed) {
    const std::string stamp = stamp_of(file);
    if (!goes_on() || (!stamp.empty() && stamp == indexed.stamp)) return true;
    const Result<Document> page = page_at(folder_, file.path);
    if (!page || hash_of(*page) != indexed.hash) return false;
    database_.change("UPDATE pages SET stamp = ? WHERE id = ?", stamp, indexed.id);
    return true;
  }

  // A table that keeps no text has to be told which terms to remove.
  void remove(std::int64_t page) {
    if (!goes_on()) return;
    const std::int64_t first = first_chunk_of(page);
    const std::int64_t end = first_chunk_of(page + 1);
    const auto remove_terms = [this](sqlite3_stmt* row) {
      database_.change(
          "INSERT INTO words(words, rowid, above, heading, text) VALUES('delete', ?, ?, ?, ?)",
          std::int64_t{sqlite3_column_int64(row, 0)}, terms_of(text_in(row, 1)),
          terms_of(text_in(row, 2)), terms_of(text_in(row, 3)));
    };
    for_each_row(database_, "SELECT id, above, heading, text FROM chunks WHERE id >= ? AND id < ?",
                 remove_terms, first, end);
    database_.change("DELETE FROM chunks WHERE id >= ? AND id < ?", first, end);
    database_.change("DELETE FROM pages WHERE id = ?", page);
  }

  void add(const PageFile& file) {
    if (!goes_on()) return;
    Result<Document> page = page_at(folder_, file.path);
    if (!page) return note_failure(file, page.status());
    database_.change("INSERT INTO pages(path, stamp, hash, fields) VALUES(?, ?, ?, ?)", file.path,
                     stamp_of(file), hash_of(*page), to_json(corpus::basic_view(*page)));
    std::int64_t id = first_chunk_of(database_.number("SELECT last_insert_rowid()"));
    uncommitted_bytes_ += page->content.size();
    const auto chunks = markdown::Page(std::move(page->content)).chunks({.url = page->uri});
    Place place;
    for (const markdown::Chunk& chunk : *chunks) {
      if (chunk.url != place.url) place = place_opened_by(chunk, id, page->title);
      database_.change("INSERT INTO chunks VALUES(?, ?, ?, ?, ?, ?)", id, chunk.id,
                       place.first_chunk, place.above, place.heading, chunk.text);
      database_.change("INSERT INTO words(rowid, above, heading, text) VALUES(?, ?, ?, ?)", id,
                       terms_of(place.above), terms_of(place.heading), terms_of(chunk.text));
      ++id;
    }
    if (uncommitted_bytes_ < bytes_between_commits) return;
    database_.script("COMMIT; BEGIN");
    uncommitted_bytes_ = 0;
  }

  void note_failure(const PageFile& file, const Status& status) {
    if (status.code() == StatusCode::NotFound || !unreadable_.ok()) return;
    unreadable_ = Status(StatusCode::FailedPrecondition,
                         one_line(to_text(folder_.root() / to_path(file.path))) + ": " +
                             status.message() + " To search the mirror, mend or remove that file.");
  }

  Database& database_;
  const corpus::Folder& folder_;
  std::stop_token stop_;
  std::size_t uncommitted_bytes_ = 0;
  Status unreadable_;  // For the first such page.
};

}  // namespace

void create_index(Database& database) {
  database.script(index_schema);
  database.change("INSERT INTO state VALUES(?, '')", index_version());
}

Status update_index(Database& database, const corpus::Folder& folder, const Listing& listing,
                    const std::stop_token& stop) {
  if (database.number("SELECT version = ? FROM state", index_version()) == 0) {
    fail_as_damaged(database);
    return {};
  }
  const bool is_current =
      !listing.stamp.empty() && database.number("SELECT stamp = ? FROM state", listing.stamp) != 0;
  return is_current ? Status() : Indexer(database, folder, stop).run(listing);
}

}  // namespace devknowledge::mirror
