#include "name_list.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <system_error>
#include <unordered_set>

#include "addresses.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/settings.hpp"
#include "platform/process.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

// PowerShell's `>` and Excel's "Unicode text" write it, each with this mark.
bool is_utf16(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

// The standard library's one conversion that is not deprecated is that of a path.
Result<std::string> from_utf16(std::string_view bytes, const std::string& label) try {
  const std::size_t high = bytes.starts_with("\xfe\xff") ? 0 : 1;
  const auto byte = [bytes](std::size_t i) { return static_cast<unsigned char>(bytes[i]); };
  std::u16string units;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) {
    units += static_cast<char16_t>(byte(i + high) << 8U | byte(i + 1 - high));
  }
  const std::u8string text = std::filesystem::path(units).u8string();
  return std::string(text.begin(), text.end());
} catch (const std::system_error&) {
  return usage_error(label + " is not valid UTF-16. Save it as UTF-8.");
}

Result<std::string> read_list(const std::string& path, const std::string& label) {
  constexpr std::size_t max_bytes = std::size_t{256} << 20U;
  const auto close = [](std::FILE* file) {
    if (file != stdin) std::fclose(file);
  };
  const std::unique_ptr<std::FILE, decltype(close)> file(
      path == "-" ? stdin : open_binary_file(to_path(path)), close);
  std::string text;
  std::array<char, 65536> buffer;
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    const std::string_view part(buffer.data(),
                                std::fread(buffer.data(), 1, buffer.size(), file.get()));
    text += part;
    if (text.size() > max_bytes) return usage_error(label + " is larger than 256 MiB.");
    if (part.find('\0') != part.npos && !is_utf16(text)) {
      return usage_error(label +
                         " is not UTF-8 text. Unpack it, or save it as text or CSV in UTF-8.");
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    return usage_error("Cannot read " + label + ": " + std::generic_category().message(errno) +
                       '.');
  }
  if (is_utf16(text)) return from_utf16(text, label);
  return text;
}

struct Line {
  std::size_t number;
  std::string_view text;
};

// Without comments, and without lines that have no letter, such as a table's rule or an empty row.
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view whole = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(whole.size());
    if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
    const std::string_view line = without_blanks(whole);
    const bool has_letter =
        std::any_of(line.begin(), line.end(), [](unsigned char c) { return std::isalpha(c) != 0; });
    if (has_letter && !line.starts_with('#')) lines.push_back({number, line});
  }
  return lines;
}

// Such as "storage/docs/overview", as opposed to a heading or a sentence.
bool is_failed_address(std::string_view line) {
  return line.find('/') != line.npos && line.find_first_of(" \t,;<") == line.npos;
}

// Whether the addresses are not all spellings of one name.
bool differ(const std::vector<std::string_view>& addresses) {
  std::unordered_set<std::string> names;
  for (const std::string_view address : addresses) {
    if (const Result<std::string> name = document_name(address)) names.insert(*name);
  }
  return names.size() > 1;
}

class Gatherer {
 public:
  /// `place` starts a message.
  void add(std::string_view address, const std::string& place) {
    Result<std::string> name = document_name(address);
    if (Status status = refuse_secret("get", address, "a URL or a name"); !status.ok()) {
      name = status;
    }
    if (!name) return list.mistakes.push_back(usage_error(place + name.status().message()));
    if (seen_.insert(*name).second) list.names.push_back(std::move(*name));
  }

  Status add_list(std::string_view text, const std::string& label) {
    if (text.find("<sitemapindex") != text.npos) {
      return usage_error(label +
                         " lists sitemaps, not pages. Download those, and give each to --from.");
    }
    if (text.find("<urlset") == text.npos && text.find("<loc>") == text.npos) {
      return add_lines(lines_of(text), label);
    }
    for (const std::string_view address : addresses_in_sitemap(text)) add(address, label + ": ");
    return {};
  }

  NameList list;

 private:
  // No message quotes a line: the file may be the wrong one, and hold secrets.
  Status add_lines(const std::vector<Line>& lines, const std::string& label) {
    bool any_address = false;
    std::vector<std::size_t> skipped;
    for (const Line& line : lines) {
      const std::string place = label + ':' + std::to_string(line.number) + ": ";
      const LineAddresses addresses = addresses_in_line(line.text);
      if (addresses.found.size() > 1 && !addresses.links && lines.size() > 1 &&
          differ(addresses.found)) {
        return usage_error(place +
                           "This line has several URLs, and it is not clear which is meant. Keep "
                           "one column of them.");
      }
      for (const std::string_view address : addresses.found) add(address, place);
      if (!addresses.found.empty()) {
        any_address = true;
      } else if (is_failed_address(line.text)) {
        list.mistakes.push_back(
            usage_error(place + "This is not a URL or a name: it has no host."));
      } else if (any_address) {
        skipped.push_back(line.number);
      }
    }
    if (!lines.empty() && !any_address) {
      return usage_error(label + " holds no URL or document name.");
    }
    if (!skipped.empty()) {
      list.notes.push_back("Skipped " + counted(skipped.size(), "line") + " without a URL in " +
                           label + ", from line " + std::to_string(skipped.front()) + '.');
    }
    return {};
  }

  std::unordered_set<std::string> seen_;
};

}  // namespace

Result<NameList> read_names(const Arguments& arguments) {
  if (arguments.names.empty() && arguments.name_files.empty() && arguments.follow.empty()) {
    return usage_error("Give get a URL or a name, or a list of them with --from FILE or --from -.");
  }
  Gatherer gatherer;
  for (const std::string& name : arguments.names) {
    gatherer.add(without_punctuation(without_blanks(name)), "");
  }
  for (const std::string& path : arguments.name_files) {
    if (Status status = refuse_secret("--from", path, "a path"); !status.ok()) return status;
    const std::string label = path == "-" ? "stdin" : path;
    const Result<std::string> text = read_list(path, label);
    if (!text) return text.status();
    if (Status status = gatherer.add_list(*text, label); !status.ok()) return status;
  }
  return std::move(gatherer.list);
}

}  // namespace devknowledge::tool
