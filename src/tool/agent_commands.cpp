// What fits documentation into a prompt.
#include <iostream>

#include "commands.hpp"
#include "devknowledge/markdown.hpp"
#include "mcp_server/stdio_server.hpp"
#include "output.hpp"

namespace devknowledge::tool {

Status run_context(const Context& context) {
  const Arguments& arguments = context.arguments;
  const Result<Filter> filter = context.filter();
  if (!filter) return filter.status();
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  auto request = SearchRequest(arguments.query).filter(*filter);
  if (arguments.limit) request.limit(*arguments.limit);
  const Result<markdown::Context> found =
      markdown::context(*client, request, arguments.max_bytes.value_or(default_prompt_bytes),
                        context.call_options(), arguments.language);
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
  if (context.arguments.format != Format::Text) options.replies = mcp_server::Replies::AsGoogle;
  mcp_server::serve_stdio(*client, options, std::cin,
                          [&context](std::string_view line) { context.console->print(line); });
  return {};
}

}  // namespace devknowledge::tool
