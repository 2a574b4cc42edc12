#pragma once

#include <optional>
#include <string>

#include "arguments.hpp"
#include "console.hpp"
#include "devknowledge/field_mask.hpp"
#include "out_dir.hpp"

namespace devknowledge::tool {

/// Prints items as they come, in the chosen format. A JSON list is closed even after an error.
class ListPrinter {
 public:
  /// In JSON the items go in a list under `key`, or bare if that is empty.
  ListPrinter(Console& console, Format format, std::string key)
      : console_(console), format_(format), key_(std::move(key)) {}

  /// Takes text for Format::Text, and one line of JSON for the others.
  void add(const std::string& item);
  void finish();

 private:
  Console& console_;
  Format format_;
  std::string key_;
  bool empty_ = true;
  bool mid_line_ = false;
};

/// Sends whole pages to stdout or to --out-dir.
class PageWriter {
 public:
  /// `several` says whether to print a list rather than one bare page.
  PageWriter(const Arguments& arguments, Console& console, DocumentMask mask, bool several);

  /// Checks the folder, before any quota is spent.
  Status prepare() const { return folder_ ? folder_->create() : Status(); }
  /// Whether an earlier run saved this page, and it is not wanted afresh.
  bool skips(const std::string& name);
  Status write(const std::string& name, Document page);
  /// Ends the list, or sums up what was saved.
  void finish(std::size_t wanted);

 private:
  std::string render(const Document& page) const;

  const Arguments& arguments_;
  Console& console_;
  DocumentMask mask_;
  bool several_;
  ListPrinter printer_;
  std::optional<OutDir> folder_;
  std::size_t saved_ = 0;
  std::size_t skipped_ = 0;
};

/// A search hit for people, with whichever fields it has.
std::string hit_text(const DocumentChunk& hit, std::size_t number);
/// An answer for people, with a mark such as [1] after each cited span, and its sources.
std::string answer_text(const Answer& answer);

}  // namespace devknowledge::tool
