// The first line is a query, a section's name and a language at once. The rest is a page.
#include <set>

#include "devknowledge/markdown.hpp"
#include "fuzz.hpp"

namespace devknowledge::fuzz {
namespace {

void check_chunks(const markdown::Page& page, std::size_t max_bytes) {
  std::string joined;
  std::set<std::string> ids;
  const auto chunks = page.chunks({max_bytes});
  for (const markdown::Chunk& chunk : *chunks) {
    REQUIRE(!chunk.text.empty() && chunk.text.size() <= max_bytes && is_utf8(chunk.text));
    REQUIRE(chunk.offset == joined.size() && ids.insert(chunk.id).second);
    REQUIRE(chunk.url.empty() || page.find(chunk.url).ok());
    joined += chunk.text;
  }
  REQUIRE(joined == page.text());
}

void check_one_language(const markdown::Page& page, const std::string& language) {
  const auto chunks = page.chunks({.language = language});
  for (const markdown::Chunk& chunk : *chunks) {
    REQUIRE(page.text().compare(chunk.offset, chunk.text.size(), chunk.text) == 0);
  }
  const std::vector<markdown::Sample> samples = page.samples();
  for (const markdown::Sample& sample : samples) REQUIRE(is_utf8(sample.code));
  REQUIRE(page.samples(language).size() <= samples.size());
}

}  // namespace

void check(std::string_view input) {
  const std::string name(take_line(input));
  const std::size_t max_bytes = 4 + name.size() * 16;
  const markdown::Page page{std::string(input)};
  check_chunks(page, max_bytes);
  for (const markdown::Section& section : page.sections()) {
    REQUIRE(section.begin < section.end && section.end <= page.text().size());
    REQUIRE(is_utf8(section.title));
  }
  check_one_language(page, name);
  for (const std::string& link : markdown::links(page.text())) REQUIRE(is_utf8(link));
  for (const markdown::SectionLink& guess : page.guess(name))
    REQUIRE(page.find(guess.fragment).ok());
  REQUIRE(detail::contains(name, markdown::fragment_of(name)));
  REQUIRE(page.outline(max_bytes).size() <= max_bytes);
  REQUIRE(page.outline(max_bytes, markdown::OutlineTabs::InOneLine).size() <= max_bytes);
  for (const markdown::ExcerptRequest& request : std::vector<markdown::ExcerptRequest>{
           {.max_bytes = max_bytes, .query = name, .best_only = true},
           {.max_bytes = max_bytes, .offset = name.size(), .language = "go"},
           {.max_bytes = max_bytes, .section = name}}) {
    const Result<markdown::Excerpt> part = page.excerpt(request);
    REQUIRE(!part || (part->text.size() <= max_bytes && is_utf8(part->text)));
  }
}

}  // namespace devknowledge::fuzz
