#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <string>

#include "out_dir.hpp"

namespace devknowledge::mirror {

/// What an unfinished run has checked, so that the next need not fetch it again. To lose it costs
/// only requests, so its errors are ignored.
class Journal {
 public:
  struct Checked {
    Change change;  ///< What the run did to the page.
    Document page;  ///< Without its content.
  };

  /// Takes up an earlier run of the same form, if that began within twelve hours.
  Journal(const OutDir& folder, Timestamp now);

  bool empty() const { return earlier_facts_.empty(); }
  /// Nothing unless the page's file still holds what the run left there.
  std::optional<Checked> checked(const std::string& name, const std::string& file) const;
  bool found_missing(const std::string& name) const;

  void add_checked(const std::string& name, Checked checked, const std::string& file);
  void add_missing(const std::string& name);
  void close() { file_.close(); }

 private:
  void add(const std::string& name, const std::string& fact);

  std::map<std::string, std::string> earlier_facts_;
  std::ofstream file_;
};

}  // namespace devknowledge::mirror
