#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devknowledge/markdown.hpp"

namespace devknowledge::markdown {

/// Bytes of a page.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  bool holds(std::size_t offset) const { return offset >= begin && offset < end; }
};

/// A leaf block with the blank lines after it. The blocks of a page leave no gaps.
struct Block {
  enum class Kind { Plain, Heading, FencedCode, IndentedCode, PipeTable, HtmlTable };

  Kind kind = Kind::Plain;
  Span span{};
  int level = 0;  ///< Of a heading: 1 at the top of the outline, and one more for each parent.

  bool is_code() const { return kind == Kind::FencedCode || kind == Kind::IndentedCode; }
};

/// One of the alternatives of a sample, such as "Java" or "Console".
struct Tab {
  std::size_t sample = 0;       ///< The same for all the tabs of a sample.
  std::string_view language{};  ///< Empty if the label names none.
  /// Nothing marks where a sample ends. From here on, the text may belong to the section around it.
  std::size_t own_end = 0;
};

/// What the add-on knows about a heading, beyond its Section.
struct Heading {
  std::size_t block = 0;
  std::optional<std::size_t> parent{};
  std::optional<Tab> tab{};
  std::string anchor{};  ///< No other heading has it. Without the "#".
};

/// A name that the page gives to a place in it.
struct Anchor {
  std::string name;
  std::size_t offset = 0;
};

struct Structure {
  /// `markdown` may hold any bytes.
  explicit Structure(std::string markdown);

  std::string_view text_of(Span span) const {
    return std::string_view(text).substr(span.begin, span.size());
  }

  /// The index of the last heading that starts at or before `offset`.
  std::optional<std::size_t> last_heading_at(std::size_t offset) const;
  /// The index of the innermost heading that the text at `offset` surely belongs to.
  std::optional<std::size_t> owner_at(std::size_t offset) const;
  /// From the top down to `heading`.
  std::vector<std::string> titles_to(std::optional<std::size_t> heading) const;
  /// Of the innermost tab, from `heading` up, that has one.
  std::string_view language_under(std::optional<std::size_t> heading) const;
  /// The innermost heading, from `heading` up, that is neither a tab nor in one.
  std::optional<std::size_t> outside_tabs(std::optional<std::size_t> heading) const;
  /// The "#fragment" of outside_tabs().
  std::string fragment_for(std::optional<std::size_t> heading) const;
  SectionLink link_to(std::optional<std::size_t> heading) const;

  std::string text;
  std::vector<Block> blocks;
  std::vector<Section> sections;
  std::vector<Heading> headings;  ///< One for each section.
  std::vector<Anchor> anchors;    ///< Those that the page declares.
};

/// Whether a paragraph leads up to what follows it, as "Run this command:" does.
inline bool leads_on(std::string_view paragraph) {
  const std::size_t last = paragraph.find_last_not_of(" \t\r\n*");
  return last != paragraph.npos && paragraph[last] == ':';
}

}  // namespace devknowledge::markdown
