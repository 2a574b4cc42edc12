#pragma once

#include <set>
#include <string>

#include "known_names.hpp"

namespace devknowledge::mirror {

/// The names that a run has come across.
struct Findings {
  std::set<std::string> seen;
  std::set<std::string> linked;          ///< Those that a page links to.
  std::set<std::string> missing;         ///< Those that the service is taken not to have.
  std::set<std::string> called_missing;  ///< Those of them that it was asked for in this run.
};

/// Does what must wait until a run has checked all that it will: reports the pages that are gone
/// and the dead links, prunes, and brings `known` up to date. Returns what kept it from pruning.
Status conclude(const Job& job, const Findings& found, OutDir& folder, KnownNames& known,
                Report& report);

}  // namespace devknowledge::mirror
