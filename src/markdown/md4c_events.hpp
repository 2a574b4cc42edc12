#pragma once

#include <md4c.h>

#include <functional>
#include <optional>
#include <string_view>

#include "devknowledge/utf8.hpp"

namespace devknowledge::markdown {

/// md4c's events as calls of `reader`: enter_block(), leave_block(), enter_span() and text().
template <class Reader>
void read_events(std::string_view markdown, Reader& reader) {
  MD_PARSER parser{};
  parser.flags = MD_FLAG_TABLES;
  parser.enter_block = [](MD_BLOCKTYPE type, void* facts, void* self) {
    static_cast<Reader*>(self)->enter_block(type, facts);
    return 0;
  };
  parser.leave_block = [](MD_BLOCKTYPE type, void* /*facts*/, void* self) {
    static_cast<Reader*>(self)->leave_block(type);
    return 0;
  };
  parser.enter_span = [](MD_SPANTYPE type, void* facts, void* self) {
    static_cast<Reader*>(self)->enter_span(type, facts);
    return 0;
  };
  parser.leave_span = [](MD_SPANTYPE /*type*/, void* /*facts*/, void* /*self*/) { return 0; };
  parser.text = [](MD_TEXTTYPE type, const MD_CHAR* text, MD_SIZE size, void* self) {
    static_cast<Reader*>(self)->text(type, std::string_view(text, size));
    return 0;
  };
  markdown = without_bom(markdown);
  md_parse(markdown.data(), static_cast<MD_SIZE>(markdown.size()), &parser, &reader);
}

/// Where `text` of an event is in `page`. Nothing for text that md4c supplies, such as a line
/// break.
inline std::optional<std::size_t> offset_in(std::string_view page, std::string_view text) {
  const std::less<> before;
  if (before(text.data(), page.data()) || !before(text.data(), page.data() + page.size())) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(text.data() - page.data());
}

/// For a reader that wants only some of the events.
struct IgnoresEvents {
  static void enter_block(MD_BLOCKTYPE /*type*/, const void* /*facts*/) {}
  static void leave_block(MD_BLOCKTYPE /*type*/) {}
  static void enter_span(MD_SPANTYPE /*type*/, const void* /*facts*/) {}
};

}  // namespace devknowledge::markdown
