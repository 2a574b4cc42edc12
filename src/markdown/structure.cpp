#include "structure.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "anchors.hpp"
#include "devknowledge/utf8.hpp"
#include "entities.hpp"
#include "languages.hpp"
#include "md4c_events.hpp"
#include "tabs.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

// md4c gives no positions, but its text points into the page. So a block starts on the line of its
// first text, or a known number of lines above that.
class BlockReader : public IgnoresEvents {
 public:
  explicit BlockReader(std::string_view page) : page_(page) {}

  struct Start {
    Block block;
    std::string title;
  };
  std::vector<Start> starts{Start()};
  std::vector<Span> html_tables;
  std::vector<Anchor> anchors;

  void enter_block(MD_BLOCKTYPE type, const void* facts) {
    if (in_table_) return;
    entered_ = Block();
    lines_above_ = 0;
    if (type == MD_BLOCK_H) {
      entered_->kind = Block::Kind::Heading;
      entered_->level = static_cast<int>(static_cast<const MD_BLOCK_H_DETAIL*>(facts)->level);
    } else if (type == MD_BLOCK_TABLE) {
      entered_->kind = Block::Kind::PipeTable;
      in_table_ = true;
    } else if (type == MD_BLOCK_CODE &&
               static_cast<const MD_BLOCK_CODE_DETAIL*>(facts)->fence_char != 0) {
      entered_->kind = Block::Kind::FencedCode;
      lines_above_ = 1;
    } else if (type == MD_BLOCK_CODE) {
      entered_->kind = Block::Kind::IndentedCode;
    }
  }

  void leave_block(MD_BLOCKTYPE type) {
    if (type == MD_BLOCK_THEAD && entered_) lines_above_ = 2;  // The header's cells are empty.
    if (type == MD_BLOCK_TABLE) in_table_ = false;
    if (in_table_) return;
    // The next text of a tight list item has no paragraph around it.
    entered_ = Block();
    lines_above_ = 0;
  }

  void text(MD_TEXTTYPE type, std::string_view text) {
    const std::optional<std::size_t> offset = offset_in(page_, text);
    if (entered_ && offset) start_block(*offset);
    if (entered_ && type == MD_TEXT_CODE && text == "\n") ++lines_above_;
    if (type == MD_TEXT_HTML && offset) {
      note_table_tags(text, *offset);
      for (std::string& name : anchors_in_html(text)) anchors.push_back({std::move(name), *offset});
    }
    if (entered_ || type == MD_TEXT_HTML) return;
    if (starts.back().block.kind != Block::Kind::Heading) return;
    if (type == MD_TEXT_ENTITY) {
      starts.back().title += decode_entities(text);
    } else {
      starts.back().title += text == "\n" ? " " : text;
    }
  }

 private:
  std::size_t line_start(std::size_t offset) const {
    return offset == 0 ? 0 : page_.rfind('\n', offset - 1) + 1;
  }

  void start_block(std::size_t offset) {
    Block block = *std::exchange(entered_, std::nullopt);
    // Looking no further back than the last block keeps the whole linear.
    const bool on_same_line =
        last_text_ > 0 && page_.substr(0, offset).find('\n', last_text_) == page_.npos;
    last_text_ = offset;
    if (on_same_line) return;
    block.span.begin = line_start(offset);
    for (; lines_above_ > 0 && block.span.begin > 0; --lines_above_) {
      block.span.begin = line_start(block.span.begin - 1);
    }
    if (block.span.begin == 0 && starts.size() == 1) starts.clear();
    if (starts.empty() || block.span.begin > starts.back().block.span.begin) {
      starts.push_back({block, {}});
    }
  }

  void note_table_tags(std::string_view html, std::size_t offset) {
    for (std::size_t at = html.find('<'); at != html.npos; at = html.find('<', at + 1)) {
      const std::string_view tag = html.substr(at);
      if (tag.starts_with("<table")) {
        if (open_tables_ == 0) table_begin_ = starts.back().block.span.begin;
        ++open_tables_;
      } else if (tag.starts_with("</table") && open_tables_ > 0) {
        --open_tables_;
        if (open_tables_ == 0) html_tables.push_back({table_begin_, offset + at});
      }
    }
  }

  std::string_view page_;
  std::optional<Block> entered_;  // Until its first text.
  int lines_above_ = 0;
  std::size_t last_text_ = 0;
  bool in_table_ = false;
  std::size_t open_tables_ = 0;
  std::size_t table_begin_ = 0;
};

// Markdown ends a line at a lone CR too. With a line feed in its place, nothing else here needs to
// know that, and every offset stays as it is.
std::string without_lone_returns(std::string text) {
  for (std::size_t at = text.find('\r'); at != text.npos; at = text.find('\r', at + 1)) {
    if (text[at + 1] != '\n') text[at] = '\n';
  }
  return text;
}

// Some tabs are written twice over, as "### Go" right above "### Go".
bool repeats_last_heading(const Structure& page, const std::string& title) {
  return !page.blocks.empty() && page.blocks.back().kind == Block::Kind::Heading &&
         page.sections.back().title == title && !language_spelled(title).empty();
}

void add_block(Structure& page, Block block, std::string_view written_title) {
  if (block.kind == Block::Kind::Heading) {
    std::string title(trimmed(written_title));
    std::string anchor = take_anchor(title);
    if (!anchor.empty()) page.anchors.push_back({std::move(anchor), block.span.begin});
    if (repeats_last_heading(page, title)) return;
    page.sections.push_back({block.level, std::move(title), block.span.begin});
    page.headings.push_back({.block = page.blocks.size()});
  }
  if (!page.blocks.empty()) page.blocks.back().span.end = block.span.begin;
  block.span.end = page.text.size();
  page.blocks.push_back(block);
}

}  // namespace

Structure::Structure(std::string markdown)
    : text(without_lone_returns(as_utf8(std::move(markdown)))) {
  BlockReader reader(text);
  read_events(text, reader);
  anchors = std::move(reader.anchors);
  // A blank line in a cell ends md4c's block, but not the table.
  auto table = reader.html_tables.begin();
  for (auto& [block, title] : reader.starts) {
    while (table != reader.html_tables.end() && table->end < block.span.begin) ++table;
    if (table != reader.html_tables.end() && table->begin <= block.span.begin) {
      if (table->begin < block.span.begin) continue;
      if (block.kind == Block::Kind::Plain) block.kind = Block::Kind::HtmlTable;
    }
    add_block(*this, block, title);
  }
  std::stable_sort(anchors.begin(), anchors.end(),
                   [](const Anchor& a, const Anchor& b) { return a.offset < b.offset; });
  find_tabs(*this);
  nest_headings(*this);
  name_headings(*this);
}

std::optional<std::size_t> Structure::last_heading_at(std::size_t offset) const {
  const auto after = std::partition_point(sections.begin(), sections.end(),
                                          [offset](const Section& s) { return s.begin <= offset; });
  if (after == sections.begin()) return std::nullopt;
  return static_cast<std::size_t>(after - sections.begin()) - 1;
}

std::optional<std::size_t> Structure::owner_at(std::size_t offset) const {
  std::optional<std::size_t> heading = last_heading_at(offset);
  if (!heading || !headings[*heading].tab || offset < headings[*heading].tab->own_end) {
    return heading;
  }
  while (heading && headings[*heading].tab) heading = headings[*heading].parent;
  return heading;
}

std::vector<std::string> Structure::titles_to(std::optional<std::size_t> heading) const {
  std::vector<std::string> titles;
  // Each chunk has a copy, so a huge title would make their size grow with its square.
  constexpr std::size_t max_title_bytes = 500;
  for (; heading; heading = headings[*heading].parent) {
    titles.emplace_back(utf8_prefix(sections[*heading].title, max_title_bytes));
  }
  std::reverse(titles.begin(), titles.end());
  return titles;
}

std::string_view Structure::language_under(std::optional<std::size_t> heading) const {
  for (; heading; heading = headings[*heading].parent) {
    const std::optional<Tab>& tab = headings[*heading].tab;
    if (tab && !tab->language.empty()) return tab->language;
  }
  return {};
}

std::optional<std::size_t> Structure::outside_tabs(std::optional<std::size_t> heading) const {
  for (std::optional<std::size_t> up = heading; up; up = headings[*up].parent) {
    if (headings[*up].tab) heading = headings[*up].parent;
  }
  return heading;
}

std::string Structure::fragment_for(std::optional<std::size_t> heading) const {
  heading = outside_tabs(heading);
  return heading ? '#' + headings[*heading].anchor : "";
}

SectionLink Structure::link_to(std::optional<std::size_t> heading) const {
  if (!heading) return {};
  const Section& section = sections[*heading];
  return {titles_to(heading), fragment_for(heading), section.end - section.begin};
}

}  // namespace devknowledge::markdown
