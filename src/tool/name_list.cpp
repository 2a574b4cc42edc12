#include "name_list.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <unordered_set>

#include "devknowledge/names.hpp"

namespace devknowledge::tool {
namespace {

Result<std::string> read_list(const std::string& path, const std::string& label) {
  constexpr std::size_t max_bytes = std::size_t{256} << 20U;
  const auto close = [](std::FILE* file) { file == stdin ? 0 : std::fclose(file); };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : std::fopen(path.c_str(), "rb"), close);
  std::string text;
  std::array<char, 65536> buffer;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::string_view part(buffer.data(),
                                std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (part.find('\0') != part.npos) {
      return usage_error(label + " is not UTF-8 text. Save it as UTF-8, with one name to a line.");
    }
    if ((text += part).size() > max_bytes) return usage_error(label + " is larger than 256 MiB.");
  }
  if (file && std::ferror(file.get()) == 0) return text;
  return usage_error("Cannot read " + label + ": " + std::generic_category().message(errno) + '.');
}

// Also what editors and web pages leave unseen: a BOM, and no-break and zero-width spaces.
std::string_view without_blanks(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view blank : {" ", "\t", "\xef\xbb\xbf", "\xc2\xa0", "\xe2\x80\x8b"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

// Spreadsheets and jq put quotes around a name.
std::string_view unquoted(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? without_blanks(text.substr(1, text.size() - 2)) : text;
}

class Gatherer {
 public:
  void add(std::string_view entry, const std::string& place) {
    Result<std::string> name = document_name(entry);
    if (!name) return list.mistakes.push_back(usage_error(place + name.status().message()));
    if (seen_.insert(*name).second) list.names.push_back(std::move(*name));
  }

  void add_lines(std::string_view text, const std::string& label) {
    for (std::size_t number = 1; !text.empty(); ++number) {
      const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
      text.remove_prefix(line.size());
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
      const std::string_view entry = unquoted(without_blanks(line));
      if (entry.empty() || entry.starts_with('#')) continue;
      add(entry, label + ':' + std::to_string(number) + ": ");
    }
  }

  NameList list;

 private:
  std::unordered_set<std::string> seen_;
};

}  // namespace

Result<NameList> read_names(const Arguments& arguments) {
  if (arguments.names.empty() && arguments.name_files.empty()) {
    return usage_error("Give get a URL or a name, or a list of them with --from FILE or --from -.");
  }
  Gatherer gatherer;
  for (const std::string& name : arguments.names) gatherer.add(without_blanks(name), "");
  for (const std::string& path : arguments.name_files) {
    const std::string label = path == "-" ? "stdin" : path;
    const Result<std::string> text = read_list(path, label);
    if (!text) return text.status();
    gatherer.add_lines(*text, label);
  }
  return std::move(gatherer.list);
}

}  // namespace devknowledge::tool
