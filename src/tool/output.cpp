#include "output.hpp"

#include <map>
#include <set>

#include "devknowledge/json.hpp"
#include "text.hpp"

namespace devknowledge::tool {
namespace {

std::string front_matter(const Document& page) {
  std::string text = "---\n";
  const auto add = [&text](const std::string& key, const std::string& value) {
    if (!value.empty()) text += key + ": " + quote(value) + '\n';
  };
  add("name", page.name);
  add("uri", page.uri);
  add("title", page.title);
  add("description", page.description);
  add("dataSource", page.data_source);
  add("updateTime", page.update_time == Timestamp() ? "" : format_timestamp(page.update_time));
  if (page.content_length_bytes != 0) {
    text += "contentLengthBytes: " + std::to_string(page.content_length_bytes) + '\n';
  }
  return text + "---\n";
}

std::string url_of(const std::string& name) {
  return name.empty() ? "" : "https://" + one_line(name.substr(name.find('/') + 1));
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

void ListPrinter::finish() {
  if (format_ != Format::Json || key_.empty()) return;
  console_.print(empty_ ? "{\"" + key_ + "\":[]}\n" : "\n]}\n");
}

PageWriter::PageWriter(const Arguments& arguments, Console& console, DocumentMask mask,
                       bool several)
    : arguments_(arguments),
      console_(console),
      mask_(mask),
      several_(several),
      printer_(console, arguments.format, several ? "documents" : "") {
  if (arguments.out_dir.empty()) return;
  folder_.emplace(arguments.out_dir, arguments.format == Format::Text ? ".md" : ".json");
}

bool PageWriter::skips(const std::string& name) {
  const bool skip = folder_ && !arguments_.refresh && folder_->has(name);
  skipped_ += skip ? 1 : 0;
  return skip;
}

Status PageWriter::write(const std::string& name, Document page) {
  mask_.apply(page);
  std::string text = render(page);
  const bool json = arguments_.format != Format::Text;
  if (folder_) {
    Status status = folder_->write(name, json ? text + '\n' : text);
    saved_ += status.ok() ? 1U : 0U;
    return status;
  }
  if (several_ && !json) text.insert(0, "==> " + url_of(name) + " <==\n");
  printer_.add(text);
  return {};
}

void PageWriter::finish(std::size_t wanted) {
  if (!folder_) return printer_.finish();
  console_.note("Saved " + counted(saved_, "page") + " in " + arguments_.out_dir + '.');
  if (skipped_ > 0) {
    console_.note("Skipped " + counted(skipped_, "page") +
                  " saved before; --refresh replaces them.");
  }
  if (const std::size_t rest = wanted - saved_ - skipped_; rest > 0) {
    console_.note(std::to_string(rest) + " not saved. The same command tries only those again.");
  }
}

std::string PageWriter::render(const Document& page) const {
  if (arguments_.format != Format::Text) return escape_special(to_json(page));
  // Fields that were asked for by name, or in place of the content, must show somewhere.
  const bool fields_shown = arguments_.frontmatter || arguments_.view == DocumentView::Basic ||
                            (!mask_.empty() && mask_ != fields::document.content);
  return fields_shown ? front_matter(page) + page.content : page.content;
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
    text.append(answer.text, start, end - start) += ' ';
    for (const std::size_t number : cited) text += '[' + std::to_string(number) + ']';
    start = end;
  }
  text = indented(printable(text.append(answer.text, start)), 0);
  return sources.empty() ? text : text + "\nSources:\n" + sources;
}

}  // namespace devknowledge::tool
