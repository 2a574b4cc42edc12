#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "conclusion.hpp"
#include "devknowledge/on_stop.hpp"
#include "journal.hpp"

namespace devknowledge::mirror {

/// One run on a folder, whose lock the caller holds. It checks names in waves: first those of the
/// job and the folder, then those that their pages link to, and so on.
class Run {
 public:
  /// The job's names must be resource names.
  Run(const Client& client, OutDir& folder, const Job& job, CallOptions options, KnownNames known);

  /// Each of these is the whole run.
  /// @{
  Report update();
  Report save(const std::vector<Document>& pages);
  Report give_up(const Status& reason);
  /// @}

 private:
  using Names = std::vector<std::string>;

  // One dead name fails a batch, so each kind of name keeps to batches of its own.
  enum BatchGroup : std::uint32_t { Saved = 1, Listed, Linked, FirstOfDead };

  bool offline() const { return options_.cache() == CacheMode::Offline; }

  // Which names are checked.
  void want(const std::string& name);
  void want_followed_names();
  void follow_link(const std::string& target);
  void follow_links(const std::string& name, const std::string& uri, const std::string& markdown);
  void ask_for_all_missing();

  // How they are checked.
  void check_wave(Names wave);
  bool settle_without_request(const std::string& name);
  bool must_ask(const std::string& name);
  BatchGroup group_of(const std::string& name);
  BatchGetRequest request_for(Names names) const;
  void fetch(const Names& names, BatchGroup group);
  void fetch_singly(const Names& names);

  // What comes of it.
  void take(const std::string& name, const Result<Document>& page);
  void found_page(const std::string& name, const Document& page, Change change);
  void found_missing(const std::string& name);
  void stop_for(const Status& status);
  void count_done();
  Report finish();

  const Client& client_;
  OutDir& folder_;
  const Job& job_;
  CallOptions options_;
  KnownNames known_;
  Journal journal_;
  const std::set<std::string> listed_;
  Findings found_;
  Names waiting_;
  Names not_asked_;  // The missing names that were taken on trust.
  bool a_name_came_back_ = false;
  std::size_t done_ = 0;
  Report report_;
  std::stop_source stop_;  // For the caller, and for an error that ends the run.
  const OnStop on_callers_stop_;
};

}  // namespace devknowledge::mirror
