#pragma once

#include "devknowledge/detail/request/error_kinds.hpp"

// The table from a failed request to what is done about it.
namespace devknowledge::detail {

/// What may have caused a failure.
enum class Blame {
  Name,     ///< The service refused a name, or did not find it.
  Page,     ///< The service failed, as it would for one broken page or in an outage.
  Service,  ///< It failed, and no page can be the cause.
  Request,  ///< Anything else, such as the quota or the credentials.
};

inline Blame blame_for(const Status& status, bool of_documents) {
  if (of_documents && may_be_one_name(status)) return Blame::Name;
  if (may_be_one_page(status)) return Blame::Page;
  return is_service_fault(status) ? Blame::Service : Blame::Request;
}

/// What is known about a failed request.
struct Findings {
  Blame blame;
  bool several_names;
  bool culprit_known;  ///< There was one name, or the error points to one.
  bool mask_in_doubt;  ///< It was found invalid, and its mask has never been accepted.
  bool not_chance;     ///< These names have failed so before, or they hung while others passed.
  bool service_down;
};

enum class Remedy {
  DropMask,       ///< Ask again for all the fields, and apply the mask here.
  FailCulprit,    ///< It is an attempt of one name. The others go back to the queue.
  Search,         ///< Look for the bad name. It is nobody's attempt.
  RetryOrSearch,  ///< It is an attempt of each call. Where a policy gives up, look for the page.
  RetryOrFail,    ///< It is an attempt of each call.
  Outage,         ///< It is an attempt of every call that was waiting, sent or not.
};

inline Remedy remedy_for(const Findings& found) {
  switch (found.blame) {
    case Blame::Name:
      if (found.mask_in_doubt) return Remedy::DropMask;
      return found.culprit_known ? Remedy::FailCulprit : Remedy::Search;
    case Blame::Page:
      if (found.service_down) return Remedy::Outage;
      if (!found.several_names) return Remedy::RetryOrFail;
      return found.not_chance ? Remedy::Search : Remedy::RetryOrSearch;
    case Blame::Service:
      return found.service_down ? Remedy::Outage : Remedy::RetryOrFail;
    case Blame::Request:
      break;
  }
  return Remedy::RetryOrFail;
}

}  // namespace devknowledge::detail
