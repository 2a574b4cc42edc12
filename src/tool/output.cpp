#include "output.hpp"

#include <map>
#include <set>

#include "devknowledge/names.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

std::string url_of(const std::string& name) {
  return name.empty() ? "" : one_line(document_url(name));
}

// The title over the URL, or whichever of them there is.
std::string heading(const DocumentChunk& chunk, const std::string& label) {
  const Document& page = chunk.document;
  const std::string url = !page.uri.empty()
                              ? one_line(page.uri)
                              : url_of(chunk.parent.empty() ? page.name : chunk.parent);
  const bool both = !page.title.empty() && !url.empty();
  return label + one_line(page.title) + (both ? '\n' + std::string(label.size(), ' ') : "") + url +
         '\n';
}

std::string indented(std::string_view text, std::size_t columns) {
  std::string result;
  for (const char c : text) {
    if (c != '\n' && (result.empty() || result.back() == '\n')) result.append(columns, ' ');
    result += c;
  }
  return result.ends_with('\n') ? result : result + '\n';
}

}  // namespace

void ListPrinter::add(const std::string& item) {
  const bool first = std::exchange(empty_, false);
  if (format_ == Format::Text) {
    if (!first) console_.print(mid_line_ ? "\n\n" : "\n");
    mid_line_ = !item.ends_with('\n');
    return console_.print(item);
  }
  if (format_ == Format::Jsonl || key_.empty()) return console_.print(item + '\n');
  console_.print((first ? "{\"" + key_ + "\":[\n" : ",\n") + item);
}

void ListPrinter::finish(const std::string& more) {
  if (format_ != Format::Json || key_.empty()) return;
  console_.print((empty_ ? "{\"" + key_ + "\":[]" : "\n]") + more + "}\n");
}

void PagePrinter::add(const std::string& name, Document page) {
  std::string text = mirror::render(mirror::narrowed(std::move(page), form_), form_);
  if (several_ && !form_.json) text.insert(0, "==> " + url_of(name) + " <==\n");
  printer_.add(text);
}

void PagePrinter::finish() {
  printer_.finish(failures_.empty() ? "" : ",\"failed\":" + failures_json(failures_));
}

std::string failures_json(const std::map<std::string, Status>& failures) {
  std::string list;
  for (const auto& [name, status] : failures) {
    list += std::string(list.empty() ? "" : ",") + "{\"name\":" + quote(name) +
            ",\"code\":" + quote(to_string(status.code())) +
            ",\"message\":" + quote(status.user_message()) + '}';
  }
  return '[' + list + ']';
}

std::string hit_text(const DocumentChunk& hit, std::size_t number) {
  const std::string label = std::to_string(number) + ". ";
  if (hit.content.empty()) return heading(hit, label);
  return heading(hit, label) + '\n' + indented(printable(hit.content), label.size());
}

std::string answer_text(const Answer& answer) {
  // Several passages of one page are one source.
  std::map<std::string, std::size_t> numbers;
  std::string sources;
  for (const AnswerReference& reference : answer.references) {
    const auto [entry, is_new] = numbers.try_emplace(reference.chunk().parent, numbers.size() + 1);
    if (is_new) sources += heading(reference.chunk(), '[' + std::to_string(entry->second) + "] ");
  }
  std::map<std::size_t, std::set<std::size_t>> marks;
  for (const Citation& citation : answer.citations) {
    const std::string_view span = answer.cited_text(citation);
    const std::size_t last = span.find_last_not_of(" \r\n");
    if (last == span.npos) continue;
    const std::size_t end = static_cast<std::size_t>(span.data() - answer.text.data()) + last + 1;
    for (const DocumentChunk& source : answer.sources(citation)) {
      marks[end].insert(numbers.at(source.parent));
    }
  }
  std::string text;
  std::size_t start = 0;
  for (const auto& [end, cited] : marks) {
    text.append(answer.text, start, end - start);
    text += ' ';
    for (const std::size_t number : cited) text += '[' + std::to_string(number) + ']';
    start = end;
  }
  text.append(answer.text, start);
  text = indented(printable(text), 0);
  return sources.empty() ? text : text + "\nSources:\n" + sources;
}

}  // namespace devknowledge::tool
