// The Markdown add-on on small and large pages, and on shapes that would show quadratic time.

#include <functional>

#include "bench.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/utf8.hpp"

namespace devknowledge::bench {
namespace {

using Parts = std::function<std::string(std::size_t number)>;

std::string page_of(const Parts& part, std::size_t bytes) {
  std::string text;
  for (std::size_t number = 0; text.size() < bytes; ++number) text += part(number);
  return std::string(utf8_prefix(text, bytes));
}

template <class Job>
void add_job(const std::string& name, const Parts& parts, Job job) {
  add("page/" + name,
      [=](benchmark::State& state) {
        const markdown::Page page(page_of(parts, static_cast<std::size_t>(state.range())));
        for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(job(page));
        state.SetBytesProcessed(state.iterations() * state.range());
      })
      ->Arg(10'000)
      ->Arg(1'000'000)
      ->Arg(10'000'000);
}

}  // namespace

void add_page_benchmarks(const Setting& setting) {
  using markdown::Page;
  const auto& corpus = setting.corpus;
  const std::vector<std::pair<std::string, Parts>> shapes{
      {"corpus", [&corpus](std::size_t i) { return corpus[i % corpus.size()].content + '\n'; }},
      {"headings",
       [](std::size_t i) { return "## Create table " + std::to_string(i) + "\n\nText.\n\n"; }},
      {"tabs",
       [](std::size_t i) {
         return i % 2 == 0 ? "### Go\n\n    a()\n\n" : "### Java\n\n    b()\n\n";
       }},
      {"table",
       [](std::size_t i) { return i == 0 ? "|a|b|\n|---|---|\n" : "| create | [table](t) |\n"; }},
      {"one_line", [](std::size_t /*i*/) { return "create a `table` with [a key](k), "; }}};
  for (const auto& [shape, parts] : shapes) {
    add_job("parse/" + shape, parts, [](const Page& page) { return Page(page.text()); });
    add_job("outline/" + shape, parts, [](const Page& page) { return page.outline(4000); });
    add_job("find/" + shape, parts, [](const Page& page) { return page.find("#create-table-7"); });
    add_job("links/" + shape, parts, [](const Page& page) { return markdown::links(page.text()); });
    add_job("query/" + shape, parts, [](const Page& page) {
      return page.excerpt({.max_bytes = 8000, .query = "how to create a table with a key"});
    });
    add_job("chunks/" + shape, parts, [](const Page& page) { return Page(page.text()).chunks(); });
    add_job("samples/" + shape, parts, [](const Page& page) { return page.samples(); });
    add_job("guess/" + shape, parts, [](const Page& page) { return page.guess("#make-table"); });
    add_job("language/" + shape, parts,
            [](const Page& page) { return page.excerpt({.language = "go"}); });
    add_job("read_on/" + shape, parts, [](const Page& page) {
      return page.excerpt({.max_bytes = 8000, .offset = page.text().size() / 2});
    });
  }
}

}  // namespace devknowledge::bench
