#include "catalog.hpp"

#include <algorithm>

#include "../text/files.hpp"
#include "../text/lines.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::corpus {
namespace {

constexpr std::string_view format_1 = "devknowledge mirror 1";
constexpr std::string_view format_2 = "devknowledge mirror 2";
constexpr std::string_view name_prefix = "documents/";

// Adds "KIND HOST/PATH", which in format 2 is followed by a tab and a value.
bool add_line(std::string_view line, Catalog& catalog) {
  const std::size_t space = line.find(' ');
  const std::size_t tab = std::min(line.find('\t'), line.size());
  if (space >= tab) return false;
  const std::string_view kind = line.substr(0, space);
  const std::string name = std::string(name_prefix).append(line.substr(space + 1, tab - space - 1));
  const std::string value(line.substr(std::min(tab + 1, line.size())));
  if (kind == "page") {
    catalog.pages[name] = value.empty() ? "{}" : value;
    return value.empty() || (value.starts_with('{') && value.ends_with('}'));
  }
  const std::optional<Timestamp> day =
      value.empty() ? Timestamp() : parse_timestamp(value + "T00:00:00Z");
  if (kind != "dead" || !day) return false;
  catalog.missing[name] = std::chrono::floor<std::chrono::days>(*day);
  return true;
}

std::string line_of(const char* kind, const std::string& name, const std::string& value) {
  return kind + name.substr(name_prefix.size()) + '\t' + value + '\n';
}

}  // namespace

Result<Catalog> Catalog::parse(std::string_view text) {
  Catalog catalog;
  if (text.empty()) return catalog;
  std::string_view rest = without_bom(text);
  const std::string_view format = take_line(rest);
  if (format != format_1 && format != format_2) {
    return Status(StatusCode::FailedPrecondition,
                  " does not start with \"" + std::string(format_2) +
                      "\". Use a later devknowledge, or delete that file.");
  }
  for (std::size_t number = 2; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    if (line.empty() || add_line(line, catalog)) continue;
    return Status(StatusCode::FailedPrecondition,
                  " is damaged at line " + std::to_string(number) + ". Mend it, or delete it.");
  }
  // Format 1 also called it a page when a user's own file lay at a dead link.
  if (format == format_1) {
    for (const auto& [name, day] : catalog.missing) catalog.pages.erase(name);
  }
  return catalog;
}

Result<Catalog> Catalog::load(const std::filesystem::path& path) {
  Result<Catalog> catalog = parse(with_unix_lines(read_file(path).value_or("")));
  if (catalog) return catalog;
  return Status(catalog.status().code(), to_text(path) + catalog.status().message());
}

Document Catalog::fields_of(const std::string& name) const {
  const auto found = pages.find(name);
  if (found == pages.end()) return {};
  Result<Document> fields = from_json<Document>(found->second);
  return fields ? std::move(*fields) : Document();
}

std::string Catalog::text() const {
  std::string text = std::string(format_2) + '\n';
  for (const auto& [name, fields] : pages) text += line_of("page ", name, fields);
  for (const auto& [name, day] : missing) {
    const std::string time = format_timestamp(day);
    text += line_of("dead ", name, time.substr(0, time.find('T')));
  }
  return text;
}

}  // namespace devknowledge::corpus
