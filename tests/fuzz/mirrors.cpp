// The input is read as each thing that a mirror holds or is asked: a catalog, a journal, a page's
// file, a path and a search query.
#include "../support/environment.hpp"
#include "corpus/catalog.hpp"
#include "corpus/page_text.hpp"
#include "corpus/paths.hpp"
#include "devknowledge/utf8.hpp"
#include "fuzz.hpp"
#include "mirror/journal.hpp"
#include "mirror_reader/matching.hpp"
#include "mirror_reader/terms.hpp"

namespace devknowledge::fuzz {
namespace {

void check_catalog(std::string_view input) {
  const Result<corpus::Catalog> catalog = corpus::Catalog::parse(input);
  if (!catalog) return;
  const Result<corpus::Catalog> again = corpus::Catalog::parse(catalog->text());
  REQUIRE(again && again->pages == catalog->pages && again->missing == catalog->missing);
  for (const auto& [name, json] : catalog->pages) static_cast<void>(catalog->fields_of(name));
}

// Whatever a crash left in the file, what is added after it is read back.
void check_journal(std::string_view input) {
  static const test::TempFolder root;
  const mirror::OutDir folder(root.path(), {}, mirror::Overwrite::Never);
  const Timestamp now = std::chrono::sys_days(std::chrono::year(2027) / 1 / 1);
  root.write(".devknowledge/run/journal", input);
  mirror::Journal journal(folder, now);
  static_cast<void>(journal.checked("documents/h.test/a", ""));
  const Document page{.title = as_utf8(std::string(input))};
  journal.add_checked("checked", {mirror::Change::Added, page}, "file");
  journal.add_missing("missing");
  journal.close();

  const mirror::Journal resumed(folder, now);
  const auto checked = resumed.checked("checked", "file");
  REQUIRE(checked && checked->page == page && resumed.found_missing("missing"));
  REQUIRE(!resumed.checked("checked", "another file"));
}

void check_written_page(std::string_view input) {
  REQUIRE(input.ends_with(corpus::from_saved_markdown(std::string(input)).content));
  if (const Result<Document> page = corpus::from_markdown(input)) {
    REQUIRE(input.ends_with(page->content));
  }
  static_cast<void>(corpus::from_json_line(input));
}

// A page comes back from its file, and a second run leaves the file as the first wrote it.
void check_saved_page(const std::string& input, const mirror::Form& form) {
  const std::string text = as_utf8(input);
  const Document page{.name = "documents/h.test/a", .content = text, .title = text};
  REQUIRE(mirror::parse(mirror::render(page, form), form) == page);
  const Result<std::string> file = mirror::updated_file(input, page, form, false);
  REQUIRE(file || file.status().reason() == "FULLER_FILE");
  if (file) REQUIRE(mirror::updated_file(*file, page, form, false).value() == *file);
}

void check_path(std::string_view input) {
  const std::string path = '/' + corpus::path_of(input, ".md");
  REQUIRE(path.find("/..") == path.npos && path.find("//") == path.npos);
  if (const auto name = corpus::name_at(input, ".md")) {
    REQUIRE(corpus::path_of(*name, ".md") == input);
  }
}

// No query is an error of FTS5's syntax, and no sign in it hides its first word. A query is UTF-8,
// since the search refuses any other.
void check_query(std::string_view input) {
  static mirror::Database index(":memory:", "The index", Duration());
  if (index.number("SELECT count(*) FROM sqlite_master") == 0) index.script(mirror::index_schema);
  const std::string text = as_utf8(std::string(input.substr(0, 300)));
  const std::int64_t chunk = mirror::first_chunk_of(1);
  index.script("BEGIN");
  index.change("INSERT INTO pages(id, fields) VALUES(1, '{}')");
  index.change("INSERT INTO chunks VALUES(?1, 'c1', ?1, '', ?2, ?2)", chunk, text);
  index.change("INSERT INTO words(rowid, text) VALUES(?, ?)", chunk, mirror::terms_of(text));
  const auto any_page = [](const Document& /*page*/) { return true; };
  const std::vector<DocumentChunk> found = mirror::best_passages(index, text, any_page, 5);
  index.script("ROLLBACK");
  REQUIRE(index.ok() && found.size() == 1 && found.front().content == text);
}

}  // namespace

void check(std::string_view input) {
  // These two are slow, so each gets only the inputs that are marked for it.
  if (input.starts_with("devknowledge j")) return check_journal(input);
  if (input.starts_with("query: ")) return check_query(input);
  check_catalog(input);
  check_written_page(input);
  check_saved_page(std::string(input), {.front_matter = true});
  check_saved_page(std::string(input), {.json = true});
  check_path(input);
}

}  // namespace devknowledge::fuzz
