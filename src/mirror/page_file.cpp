#include "page_file.hpp"

#include "corpus/page_text.hpp"
#include "devknowledge/json.hpp"
#include "devknowledge/utf8.hpp"
#include "files.hpp"
#include "text/text.hpp"

namespace devknowledge::mirror {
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

std::string file_of(const Document& page, const Form& form) {
  return form.json ? render(page, form) + '\n' : render(page, form);
}

}  // namespace

Document narrowed(Document page, const Form& form) {
  if (form.view == DocumentView::Basic) page.content.clear();
  form.fields.apply(page);
  return page;
}

std::string render(const Document& page, const Form& form) {
  if (form.json) return escape_special(to_json(page));
  // Fields that were asked for by name, or in place of the content, must show somewhere.
  const bool fields_shown = form.front_matter || form.view == DocumentView::Basic ||
                            (!form.fields.empty() && form.fields != fields::document.content);
  return fields_shown ? front_matter(page) + page.content : page.content;
}

Document parse(const std::string& file, const Form& form) {
  if (!form.json) return corpus::from_saved_markdown(file);
  Result<Document> page = from_json<Document>(without_bom(file));
  return page ? std::move(*page) : Document{.content = file};
}

Result<std::string> updated_file(const std::optional<std::string>& file, const Document& page,
                                 Form form, bool may_lose_fields) {
  std::string text = file_of(page, form);
  if (!file) return text;
  if (is_same_text(text, *file)) return *file;
  const Document saved = parse(*file, form);
  // A page may itself begin with something like front matter.
  const bool has_own_fields = saved.content != *file && !page.content.starts_with("---");
  if (!may_lose_fields) {
    const Document& held = form.json || has_own_fields ? saved : Document{.content = *file};
    if (narrowed(held, form) != held || (page.content.empty() && !held.content.empty())) {
      return Status(StatusCode::FailedPrecondition,
                    "Its file holds more than this run fetched, and is kept. Set Job::overwrite to "
                    "replace it.",
                    {.reason = "FULLER_FILE", .code_advice = "Set Job::overwrite to replace it."});
    }
    form.front_matter = form.front_matter || has_own_fields;
  }
  Document at_old_time = page;
  at_old_time.update_time = saved.update_time;
  const bool only_time_differs =
      saved.update_time != Timestamp() && is_same_text(file_of(at_old_time, form), *file);
  text = file_of(page, form);
  return only_time_differs || is_same_text(text, *file) ? *file : text;
}

}  // namespace devknowledge::mirror
