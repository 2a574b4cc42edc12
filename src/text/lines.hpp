#pragma once

#include <algorithm>
#include <string>
#include <string_view>

namespace devknowledge {

/// Removes the first line from `text`, and returns it without the white space at its end.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix((std::min)(line.size() + 1, text.size()));
  return line.substr(0, line.find_last_not_of(" \t\r") + 1);
}

/// `text` without the carriage returns that end its lines.
inline std::string with_line_feeds(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  for (std::size_t end = text.find('\n'); end != text.npos; end = text.find('\n')) {
    const std::string_view line = text.substr(0, end);
    result += line.substr(0, line.find_last_not_of('\r') + 1);
    result += '\n';
    text.remove_prefix(end + 1);
  }
  return result.append(text);
}

/// A file's text with line feeds, if its first line ends in CR or CRLF. Any other text stays as it
/// is, so that a mirrored page keeps a stray CR of its own.
inline std::string with_unix_lines(std::string text) {
  if (text.find('\r') >= text.find('\n')) return text;
  std::size_t size = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\r' && text[i + 1] == '\n') continue;
    text[size++] = text[i] == '\r' ? '\n' : text[i];
  }
  text.resize(size);
  return text;
}

}  // namespace devknowledge
