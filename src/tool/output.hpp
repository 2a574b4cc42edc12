#pragma once

#include <map>
#include <string>

#include "arguments.hpp"
#include "console.hpp"
#include "mirror/page_file.hpp"

namespace devknowledge::tool {

/// Prints items as they come, in the chosen format. A JSON list is closed even after an error.
class ListPrinter {
 public:
  /// In JSON the items go in a list under `key`, or bare if that is empty.
  ListPrinter(Console& console, Format format, std::string key)
      : console_(console), format_(format), key_(std::move(key)) {}

  /// Takes text for Format::Text, and one line of JSON for the others.
  void add(const std::string& item);
  /// `more` is further members of the JSON object, after a comma.
  void finish(const std::string& more = {});

 private:
  Console& console_;
  Format format_;
  std::string key_;
  bool empty_ = true;
  bool mid_line_ = false;
};

/// Prints whole pages. A JSON list ends with the names that failed.
class PagePrinter {
 public:
  /// `key` names the list. Without one, it prints one bare page.
  PagePrinter(Console& console, Format format, mirror::Form form, const std::string& key)
      : form_(form), several_(!key.empty()), printer_(console, format, key) {}

  void add(const std::string& name, Document page);
  /// Prints a part of a page; see ListPrinter::add().
  void add_item(const std::string& item) { printer_.add(item); }
  void add_failure(const std::string& name, const Status& status) {
    failures_.emplace(name, status);
  }
  void finish();

 private:
  mirror::Form form_;
  bool several_;
  ListPrinter printer_;
  std::map<std::string, Status> failures_;
};

/// A JSON list with the name, code and message of each.
std::string failures_json(const std::map<std::string, Status>& failures);

/// A search hit for people, with whichever fields it has.
std::string hit_text(const DocumentChunk& hit, std::size_t number);
/// An answer for people, with a mark such as [1] after each cited span, and its sources.
std::string answer_text(const Answer& answer);

}  // namespace devknowledge::tool
