#include <utility>

#include "devknowledge/markdown.hpp"
#include "entities.hpp"
#include "md4c_events.hpp"

namespace devknowledge::markdown {
namespace {

struct LinkReader : IgnoresEvents {
  void enter_span(MD_SPANTYPE type, const void* facts) {
    if (type != MD_SPAN_A) return;
    const MD_ATTRIBUTE& href = static_cast<const MD_SPAN_A_DETAIL*>(facts)->href;
    if (href.size > 0) found.push_back(decode_entities({href.text, href.size}));
  }

  void text(MD_TEXTTYPE type, std::string_view text) {
    if (type == MD_TEXT_HTML) html += text;
  }

  std::vector<std::string> found;
  std::string html;
};

void add_html_links(std::string_view html, std::vector<std::string>& found) {
  constexpr std::string_view attribute = "href=";
  for (std::size_t at = html.find(attribute); at != html.npos; at = html.find(attribute)) {
    html.remove_prefix(at + attribute.size());
    const bool quoted = html.starts_with('"') || html.starts_with('\'');
    const std::string_view endings = quoted ? html.substr(0, 1) : " \t\n>";
    html.remove_prefix(quoted ? 1 : 0);
    const std::string_view target = html.substr(0, html.find_first_of(endings));
    html.remove_prefix(target.size());
    if (!target.empty()) found.push_back(decode_entities(target));
  }
}

}  // namespace

std::vector<std::string> links(std::string_view markdown) {
  LinkReader reader;
  read_events(markdown, reader);
  add_html_links(reader.html, reader.found);
  return std::move(reader.found);
}

}  // namespace devknowledge::markdown
