#include "structure.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <utility>

#include "devknowledge/utf8.hpp"
#include "md4c_events.hpp"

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
    const std::optional<std::size_t> offset = offset_of(text);
    if (entered_ && offset) start_block(*offset);
    if (entered_ && type == MD_TEXT_CODE && text == "\n") ++lines_above_;
    if (type == MD_TEXT_HTML && offset) note_table_tags(text, *offset);
    if (entered_ || type == MD_TEXT_HTML) return;
    if (starts.back().block.kind != Block::Kind::Heading) return;
    starts.back().title += text == "\n" ? " " : text;
  }

 private:
  std::optional<std::size_t> offset_of(std::string_view text) const {
    const std::less<> before;
    const bool inside =
        !before(text.data(), page_.data()) && before(text.data(), page_.data() + page_.size());
    return inside ? std::optional(static_cast<std::size_t>(text.data() - page_.data()))
                  : std::nullopt;
  }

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

// Without an anchor such as "{#id}" at its end.
std::string clean_title(std::string title) {
  const std::size_t brace = title.rfind('{');
  if (title.ends_with('}') && brace != title.npos && title.find('#', brace) <= brace + 3) {
    title.resize(brace);
  }
  title.resize(title.find_last_not_of(" \t") + 1);
  return title.erase(0, title.find_first_not_of(" \t"));
}

// Google's pages give each tab of a sample a third-level heading, whatever heading the sample is
// under. This puts the tabs back below that one.
class TabNester {
 public:
  int level_of(int written_level, std::string_view title) {
    if (written_level == tab_level && is_tab(title)) {
      among_tabs_ = true;
      return std::clamp(owner_level_ + 1, tab_level, 6);
    }
    if (!among_tabs_ || written_level <= std::max(owner_level_, tab_level)) {
      among_tabs_ = false;
      owner_level_ = written_level;
    }
    return written_level;
  }

 private:
  static constexpr int tab_level = 3;

  static bool is_tab(std::string_view title) {
    constexpr std::array tabs{"API",
                              "bq",
                              "C#",
                              "C++",
                              "Console",
                              "curl",
                              "Dart",
                              "gcloud",
                              "gcloud CLI",
                              "Go",
                              "Google Cloud console",
                              "GoogleSQL",
                              "Groovy",
                              "Java",
                              "JavaScript",
                              "Kotlin",
                              "Node.js",
                              "Objective-C",
                              "PHP",
                              "PostgreSQL",
                              "Python",
                              "REST",
                              "Ruby",
                              "Rust",
                              "SQL",
                              "Swift",
                              "Terraform"};
    return std::find(tabs.begin(), tabs.end(), title) != tabs.end();
  }

  int owner_level_ = 0;
  bool among_tabs_ = false;
};

void set_section_ends(std::vector<Section>& sections, std::size_t page_size) {
  std::vector<Section*> open;
  for (Section& section : sections) {
    for (; !open.empty() && open.back()->level >= section.level; open.pop_back()) {
      open.back()->end = section.begin;
    }
    section.end = page_size;
    open.push_back(&section);
  }
}

}  // namespace

Structure::Structure(std::string markdown) : text(as_utf8(std::move(markdown))) {
  BlockReader reader(text);
  read_events(text, reader);
  TabNester tabs;
  // A blank line in a cell ends md4c's block, but not the table.
  auto table = reader.html_tables.begin();
  for (auto& [block, title] : reader.starts) {
    while (table != reader.html_tables.end() && table->end < block.span.begin) ++table;
    if (table != reader.html_tables.end() && table->begin <= block.span.begin) {
      if (table->begin < block.span.begin) continue;
      if (block.kind == Block::Kind::Plain) block.kind = Block::Kind::HtmlTable;
    }
    if (!blocks.empty()) blocks.back().span.end = block.span.begin;
    block.span.end = text.size();
    if (block.kind == Block::Kind::Heading) {
      title = clean_title(std::move(title));
      block.level = tabs.level_of(block.level, title);
      sections.push_back({block.level, title, block.span.begin});
    }
    blocks.push_back(block);
  }
  set_section_ends(sections, text.size());
}

}  // namespace devknowledge::markdown
