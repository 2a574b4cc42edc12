#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/names.hpp"

// Whose fault a failed request is: one name's, one page's or the service's.
namespace devknowledge::detail {

/// Whether the service failed at its work, as opposed to refusing the request.
inline bool is_service_fault(const Status& status) {
  const Cause cause = cause_of(status);
  return cause == Cause::Outage || cause == Cause::Timeout ||
         status.code() == StatusCode::Internal || status.code() == StatusCode::DataLoss;
}

/// Whether what was asked for may have caused the failure: a page that the service chokes on, or
/// that makes the reply too large or unreadable. A server that says when to return means everyone.
inline bool may_be_one_page(const Status& status) {
  if (cause_of(status) == Cause::ReplyLimit) return true;
  return is_service_fault(status) && may_have_arrived(status) && !status.retry_after();
}

/// Whether the service may have refused the batch for one of its names.
inline bool may_be_one_name(const Status& status) {
  if (is_missing(status)) return true;
  if (status.code() == StatusCode::Unknown) return status.details().origin == Origin::Tool;
  if (!is_from_service(status) || cause_of(status) != Cause::Request) return false;
  for (const FieldViolation& violation : status.details().field_violations) {
    if (!violation.field.starts_with("name")) return false;
  }
  const std::string prose = lower(server_text(status));
  return contains(prose, "documents/") || !(contains(prose, "mask") || contains(prose, "field"));
}

/// Whether `name` stands in `text` whole, and not as the start of a longer name.
inline bool mentions(std::string_view text, std::string_view name) {
  constexpr std::string_view around = " \"'`[]()<>";
  for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
    std::string_view rest = text.substr(at + name.size());
    if (!rest.empty() && contains(".,:;", rest.substr(0, 1))) rest.remove_prefix(1);
    if ((at == 0 || contains(around, text.substr(at - 1, 1))) &&
        contains(around, rest.substr(0, 1))) {
      return true;
    }
  }
  return false;
}

/// The one name that an error points to. One that repeats several may only be quoting the request.
inline std::optional<std::size_t> culprit(const Status& status,
                                          const std::vector<std::string>& names) {
  if (names.size() == 1) return 0;
  // A message that has been cut may have named more.
  const bool whole = !status.details().shortened;
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i] == status.details().resource_name) return i;
    if (!whole || !mentions(status.message(), names[i])) continue;
    if (found) return std::nullopt;
    found = i;
  }
  return found;
}

/// The error as that of a service that is down, which a long list should not go on asking.
inline Status as_outage(const Status& status) {
  StatusDetails details = status.details();
  details.service_down = true;
  return {status.code(), status.message(), std::move(details)};
}

/// The error as one name's own.
inline Status as_error_of(const Status& status, const std::string& name) {
  StatusDetails details = status.details();
  details.resource_name = name;
  std::string message = status.message();
  if (!mentions(message, name)) message = name + ": " + message;
  constexpr std::string_view old_site = "documents/cloud.google.com/";
  if (is_missing(status) && name.starts_with(old_site)) {
    message = as_sentence(message) +
              " Much of that site has moved. Try https://docs.cloud.google.com/" +
              name.substr(old_site.size());
  }
  if (const auto folder_page = folder_page_name(name); folder_page && is_missing(status)) {
    message = as_sentence(message) + " For a folder's own page, try " + document_url(*folder_page);
  }
  return {status.code(), std::move(message), std::move(details)};
}

}  // namespace devknowledge::detail
