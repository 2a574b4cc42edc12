#include "corpus/catalog.hpp"
#include "corpus/page_text.hpp"
#include "corpus/paths.hpp"
#include "fuzz.hpp"

namespace devknowledge::fuzz {

// The input is read as each thing that a mirror holds: a catalog, a page and a path.
void check(std::string_view input) {
  if (const Result<corpus::Catalog> catalog = corpus::Catalog::parse(input)) {
    const Result<corpus::Catalog> again = corpus::Catalog::parse(catalog->text());
    REQUIRE(again && again->pages == catalog->pages && again->missing == catalog->missing);
    for (const auto& [name, json] : catalog->pages) static_cast<void>(catalog->fields_of(name));
  }

  REQUIRE(input.ends_with(corpus::from_saved_markdown(std::string(input)).content));
  if (const Result<Document> page = corpus::from_markdown(input)) {
    REQUIRE(input.ends_with(page->content));
  }

  const std::string path = '/' + corpus::path_of(input, ".md");
  REQUIRE(path.find("/..") == path.npos && path.find("//") == path.npos);
  if (const auto name = corpus::name_at(input, ".md")) {
    REQUIRE(corpus::path_of(*name, ".md") == input);
  }
}

}  // namespace devknowledge::fuzz
