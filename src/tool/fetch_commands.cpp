#include "commands.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "output.hpp"

namespace devknowledge::tool {
namespace {

// Paths start at a hit, at its document, or at the root of the reply as the service's do.
Result<SearchMask> search_mask(const std::string& text) {
  Result<SearchMask> from_root = SearchMask::parse(text);
  if (from_root || text.starts_with("results")) return from_root;
  Result<SearchMask> from_hit = SearchMask::parse("results(" + text + ')');
  if (from_hit || !DocumentMask::parse(text)) return from_hit;
  return SearchMask::parse("results.document(" + text + ')');
}

Status print_hits(const Context& context, SearchRequest request) {
  const Result<SearchMask> mask = search_mask(context.arguments.fields);
  if (!mask) return mask.status();
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  const Format format = context.arguments.format;
  ListPrinter printer(*context.console, format, "results");
  std::size_t count = 0;
  Status status;
  for (const auto& hit : client->search(request.fields(*mask), context.call_options())) {
    status = hit.status();
    if (!hit || context.console->broken()) break;
    if (count == 0) context.say_age(hit.age());
    ++count;
    printer.add(format == Format::Text ? hit_text(*hit, count) : escape_special(to_json(*hit)));
  }
  if (count > 0 || status.ok()) printer.finish();
  if (count == 0 && status.ok()) context.console->note("Nothing was found.");
  return status;
}

// Reports those that failed, and returns the others.
Result<std::vector<Document>> top_pages(const Context& context, const Client& client,
                                        const SearchRequest& request) {
  auto results = client.search_documents(request, context.call_options());
  if (!results) return results.status();
  if (results->empty()) context.console->note("Nothing was found.");
  std::vector<Document> pages;
  for (Result<Document>& page : *results) {
    context.console->fail(page.status());
    if (!page) continue;
    context.say_age(page.age(), document_url(page->name));
    pages.push_back(std::move(*page));
  }
  return pages;
}

Status print_top_pages(const Context& context, const SearchRequest& request) {
  const Result<mirror::Form> form = context.form();
  if (!form) return form.status();
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  const auto fetch = [&] { return top_pages(context, *client, request); };
  if (!context.arguments.out_dir.empty()) return save_pages(context, *client, *form, fetch);
  const Result<std::vector<Document>> pages = fetch();
  if (!pages) return pages.status();
  PagePrinter printer(*context.console, context.arguments.format, *form, "documents");
  for (const Document& page : *pages) printer.add(page.name, page);
  printer.finish();
  return {};
}

// Prints what the options of `get` choose from a page.
Status print_page(const Context& context, const std::string& name, const std::string& fragment,
                  Result<Document> page, PagePrinter& printer) {
  if (!page) return page.status();
  context.say_age(page.age(), document_url(name));
  if (context.arguments.chunks || context.arguments.samples) {
    for (const std::string& item : chunks_or_samples(context.arguments, name, std::move(*page))) {
      printer.add_item(item);
    }
    return {};
  }
  Result<std::string> part = wanted_part(context, fragment, std::move(page->content));
  if (!part) return part.status();
  page->content = std::move(*part);
  printer.add(name, std::move(*page));
  return {};
}

// Empty for one bare page.
std::string list_key(const Arguments& arguments) {
  if (arguments.chunks) return "chunks";
  if (arguments.samples) return "samples";
  return arguments.names.size() > 1 || !arguments.name_files.empty() ? "documents" : "";
}

// Goes on to the end after an interrupt, because some of the later pages may have come already.
Status fetch_all(const Context& context, const Client& client, const BatchGetRequest& request,
                 PagePrinter& printer) {
  Console& console = *context.console;
  const std::vector<std::string>& names = request.data().names;
  console.start_job(names.size(), context.quota());
  std::map<std::string, std::string> fragments = fragments_given(context.arguments);
  Status fatal;
  const auto take = [&](Result<Document> page, const Progress& progress) {
    const std::string& name = names[progress.done - 1];
    const Status status = print_page(context, name, fragments[name], std::move(page), printer);
    if (!status.ok()) {
      printer.add_failure(name, status);
      if (scope_of(status) == Scope::Document) {
        report_page_error(console, name, status);
      } else if (fatal.ok()) {
        fatal = status;
      }
    }
    if (!fatal.ok() || console.broken()) std::stop_source(context.stop).request_stop();
    console.set_done(progress.done, progress.total);
  };
  client.batch_get_each(request, take, context.call_options());
  console.start_job(0, {});
  return fatal;
}

}  // namespace

void report_page_error(Console& console, const std::string& name, const Status& status) {
  console.fail(status, status.message().find(name) == name.npos ? name : "");
  const std::string address = name.substr(name.find('/') + 1);
  std::error_code ignored;
  if (status.code() == StatusCode::NotFound &&
      std::filesystem::is_regular_file(to_path(address), ignored)) {
    console.note("To fetch the names in that file, use: --from " + address);
  }
}

Status run_search(const Context& context) {
  const Result<Filter> filter = context.filter();
  if (!filter) return filter.status();
  const auto request = SearchRequest(context.arguments.query)
                           .filter(*filter)
                           .limit(context.arguments.limit.value_or(5));
  return context.arguments.full ? print_top_pages(context, request) : print_hits(context, request);
}

Status run_get(const Context& context, const NameList& list) {
  const Arguments& arguments = context.arguments;
  const Result<mirror::Form> form = context.form();
  if (!form) return form.status();
  for (const std::string& note : list.notes) context.console->note(note);
  for (const Status& mistake : list.mistakes) context.console->fail(mistake);
  if (list.names.empty() && !list.mistakes.empty()) return {};
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  if (!arguments.out_dir.empty()) return run_mirror(context, *client, *form, list.names);

  PagePrinter printer(*context.console, arguments.format, *form, list_key(arguments));
  const auto request = BatchGetRequest(list.names).view(form->view).fields(form->fields);
  context.console->fail(fetch_all(context, *client, request, printer));
  printer.finish();
  return {};
}

Status run_answer(const Context& context) {
  const Result<Filter> filter = context.filter();
  if (!filter) return filter.status();
  const Result<Client> client = context.connect();
  if (!client) return client.status();
  const Result<Answer> answer = client->answer(
      AnswerRequest(context.arguments.query).filter(*filter), context.call_options());
  if (!answer) return answer.status();
  context.say_age(answer.age());
  context.console->print(context.arguments.format == Format::Text
                             ? answer_text(*answer)
                             : escape_special(to_json(*answer)) + '\n');
  return {};
}

}  // namespace devknowledge::tool
