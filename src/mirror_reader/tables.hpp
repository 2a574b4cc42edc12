#pragma once

#include <cstdint>
#include <string>

#include "devknowledge/version.hpp"
#include "sqlite/database.hpp"

// The index's tables. An index of another version is thrown away, so nothing here needs a
// migration.
namespace devknowledge::mirror {

using Database = detail::SqliteDatabase;
using detail::text_in;

/// Each release may cut pages and words in its own way.
inline std::string index_version() { return "1 " + std::string(version); }

// A chunk's `section` is the id of the first chunk in it, and `above` is the page's title and the
// outer headings.
//
// `words` has a row for each chunk, and keeps no text. Its terms come ready made, so its tokenizer
// only has to split at spaces and to fold the letters beyond ASCII.
inline constexpr const char* index_schema = R"(
  CREATE TABLE state(version TEXT, stamp TEXT);
  CREATE TABLE pages(id INTEGER PRIMARY KEY, path TEXT, stamp TEXT, hash INTEGER, fields TEXT);
  CREATE TABLE chunks(id INTEGER PRIMARY KEY, public_id TEXT, section INTEGER,
    above TEXT, heading TEXT, text TEXT);
  CREATE VIRTUAL TABLE words USING fts5(above, heading, text, content = '',
    tokenize = "unicode61 tokenchars '!#$%&*+-./:<=>?@^_|~'");
)";

/// A chunk's id tells its page, so that a filter needs no join.
/// @{
inline constexpr std::int64_t ids_for_each_page = std::int64_t{1} << 24;
constexpr std::int64_t first_chunk_of(std::int64_t page) { return page * ids_for_each_page; }
constexpr std::int64_t page_of(std::int64_t chunk) { return chunk / ids_for_each_page; }
/// @}

inline void fail_as_damaged(Database& database) {
  database.fail({StatusCode::DataLoss, "The mirror's index is damaged."});
}

/// As Database::row(), for every row.
template <class Read, class... Values>
void for_each_row(Database& database, const char* sql, const Read& read, const Values&... values) {
  const auto read_all = [&](sqlite3_stmt* row) {
    int code = SQLITE_ROW;
    for (; code == SQLITE_ROW; code = sqlite3_step(row)) read(row);
    if (code != SQLITE_DONE) fail_as_damaged(database);
  };
  database.row(sql, read_all, values...);
}

}  // namespace devknowledge::mirror
