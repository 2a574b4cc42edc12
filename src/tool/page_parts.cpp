// The parts of a page that the options of `get` choose.
#include "commands.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/names.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

std::string fragments_of(const std::vector<markdown::SectionLink>& sections) {
  std::string list;
  for (const markdown::SectionLink& section : sections) {
    list += (list.empty() ? "" : ", ") + one_line(section.fragment);
  }
  return list;
}

// A link's fragment may be out of date while its page is still the right one. The mark is in the
// text, so that it reaches whoever reads that.
Result<markdown::Excerpt> excerpt_or_guess(const markdown::Page& page,
                                           markdown::ExcerptRequest request, bool may_guess) {
  Result<markdown::Excerpt> part = page.excerpt(request);
  if (part.status().code() != StatusCode::NotFound) return part;
  const std::string miss = part.status().message();
  const std::vector<markdown::SectionLink> guesses = page.guess(request.section);
  const std::string mark = '[' + miss + " This section is a guess.]\n";
  if (!may_guess || guesses.empty() || request.max_bytes < 2 * mark.size()) {
    const std::string likeliest =
        guesses.empty() ? "" : " The likeliest: " + fragments_of(guesses) + '.';
    return Status(StatusCode::NotFound, miss + " --outline lists them." + likeliest);
  }
  request.section = guesses.front().fragment;
  request.max_bytes -= mark.size();
  part = page.excerpt(request);
  if (part) part->text.insert(0, mark);
  return part;
}

// A chunk or a sample, as it is printed.
struct Record {
  std::string id;  // Empty for a sample.
  std::string url;
  std::vector<std::string> headings;
  std::string language;
  std::string text;
};

std::string record_text(const Record& record, const std::string& title) {
  std::string path = title;
  for (const std::string& heading : record.headings) path += (path.empty() ? "" : " > ") + heading;
  return "==> " + one_line(path + (path.empty() ? "" : " | ") + record.url) + " <==\n" +
         record.text;
}

std::string record_json(const Record& record, const std::string& title) {
  std::string headings;
  for (const std::string& heading : record.headings) {
    headings += (headings.empty() ? "" : ",") + quote(heading);
  }
  const std::string id = record.id.empty() ? "" : "\"id\":" + quote(record.id) + ',';
  return '{' + id + "\"url\":" + quote(record.url) + ",\"title\":" + quote(title) +
         ",\"headings\":[" + headings + "],\"language\":" + quote(record.language) +
         ",\"text\":" + quote(record.text) + '}';
}

}  // namespace

std::map<std::string, std::string> fragments_given(const Arguments& arguments) {
  std::map<std::string, std::string> fragments;
  for (const std::string& given : arguments.names) {
    const Result<std::string> name = document_name(given);
    if (name) fragments.try_emplace(*name, markdown::fragment_of(given));
  }
  return fragments;
}

Result<std::string> wanted_part(const Context& context, const std::string& fragment,
                                std::string text) {
  const Arguments& arguments = context.arguments;
  const bool has_query = !arguments.query.empty();
  const bool wants_a_part = arguments.outline || has_query || !arguments.section.empty() ||
                            arguments.offset || arguments.max_bytes || !arguments.language.empty();
  if (!wants_a_part) return text;
  const markdown::Page page(std::move(text));
  const std::size_t budget =
      arguments.max_bytes.value_or(has_query ? default_prompt_bytes : markdown::unlimited);
  if (arguments.outline) return page.outline(budget);
  const bool follows_link = arguments.section.empty();
  const markdown::ExcerptRequest request{.max_bytes = budget,
                                         .query = arguments.query,
                                         .section = follows_link ? fragment : arguments.section,
                                         .offset = arguments.offset,
                                         .language = arguments.language,
                                         .best_only = !arguments.max_bytes};
  Result<markdown::Excerpt> part = excerpt_or_guess(page, request, follows_link);
  if (!part) return part.status();
  if (has_query && part->next_offset && !arguments.offset) {
    context.console->note("No word of the query matches, so this is the start of the text.");
  }
  if (request.best_only && !part->next_best.empty()) {
    context.console->note("More that matches, for --section: " + fragments_of(part->next_best));
  }
  return std::move(part->text);
}

std::vector<std::string> chunks_or_samples(const Arguments& arguments, const std::string& name,
                                           Document document) {
  const markdown::Page page(std::move(document.content));
  const std::string url = document.uri.empty() ? document_url(name) : document.uri;
  const auto render = arguments.format == Format::Text ? record_text : record_json;
  std::vector<std::string> items;
  if (arguments.samples) {
    for (const markdown::Sample& sample : page.samples(arguments.language)) {
      items.push_back(
          render({"", url, sample.headings, sample.language, sample.code}, document.title));
    }
    return items;
  }
  markdown::ChunkRequest request{.url = url, .language = arguments.language};
  request.max_bytes = arguments.max_bytes.value_or(request.max_bytes);
  const auto chunks = page.chunks(request);
  for (const markdown::Chunk& chunk : chunks.value()) {
    items.push_back(
        render({chunk.id, chunk.url, chunk.headings, chunk.language, chunk.text}, document.title));
  }
  return items;
}

}  // namespace devknowledge::tool
