// What fits documentation into a prompt.
#include <iostream>

#include "commands.hpp"
#include "devknowledge/markdown.hpp"
#include "devknowledge/names.hpp"
#include "mcp_server/stdio_server.hpp"
#include "output.hpp"

namespace devknowledge::tool {
namespace {

constexpr std::size_t default_prompt_bytes = 8000;

std::string fragment_given(const Arguments& arguments, const std::string& name) {
  for (const std::string& given : arguments.names) {
    const Result<std::string> normal = document_name(given);
    if (normal && *normal == name) return markdown::fragment_of(given);
  }
  return {};
}

}  // namespace

Result<std::string> wanted_part(const Context& context, const std::string& name, std::string text) {
  const Arguments& arguments = context.arguments;
  const bool has_query = !arguments.query.empty();
  if (!arguments.outline && !has_query && arguments.section.empty() && !arguments.offset &&
      !arguments.max_bytes) {
    return text;
  }
  const markdown::Page page(std::move(text));
  const std::size_t budget =
      arguments.max_bytes.value_or(has_query ? default_prompt_bytes : markdown::unlimited);
  if (arguments.outline) return page.outline(budget);
  const std::string section =
      arguments.section.empty() ? fragment_given(arguments, name) : arguments.section;
  Result<markdown::Excerpt> part =
      page.excerpt({budget, arguments.query, section, arguments.offset});
  if (part.status().code() == StatusCode::NotFound) {
    return Status(StatusCode::NotFound, part.status().message() + " --outline lists them.");
  }
  if (!part) return part.status();
  if (has_query && !part->matched && !part->complete && !arguments.offset) {
    context.console->note("No word of the query matches, so this is the start of the text.");
  }
  return std::move(part->text);
}

Status run_context(const Context& context) {
  const Arguments& arguments = context.arguments;
  const Result<Filter> filter = context.filter();
  if (!filter) return filter.status();
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  auto request = SearchRequest(arguments.query).filter(*filter);
  if (arguments.limit) request.limit(*arguments.limit);
  const Result<markdown::Context> found = markdown::context(
      *client, request, arguments.max_bytes.value_or(default_prompt_bytes), context.call_options());
  if (!found) return found.status();
  context.say_age(found.age());
  if (found->passages.empty()) context.console->note("Nothing was found.");
  if (arguments.format == Format::Text) {
    context.console->print(found->text);
    return {};
  }
  ListPrinter printer(*context.console, arguments.format, "passages");
  for (const markdown::Passage& passage : found->passages) {
    printer.add("{\"name\":" + quote(passage.name) + ",\"uri\":" + quote(passage.url) +
                ",\"title\":" + quote(passage.title) + ",\"content\":" + quote(passage.text) + '}');
  }
  printer.finish();
  return {};
}

Status run_mcp(const Context& context) {
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  mcp_server::ServerOptions options{.call = context.call_options()};
  options.max_bytes = context.arguments.max_bytes.value_or(options.max_bytes);
  mcp_server::serve_stdio(*client, options, std::cin,
                          [&context](std::string_view line) { context.console->print(line); });
  return {};
}

}  // namespace devknowledge::tool
