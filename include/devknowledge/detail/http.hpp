#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "devknowledge/runtime.hpp"
#include "devknowledge/transport.hpp"

// What the library takes from libcurl, declared without its header.
namespace devknowledge::detail {

/// Percent-encodes all but `A-Za-z0-9-_.~`.
std::string url_escape(std::string_view text);

/// "a=1&b=2", escaped. Pairs with an empty value are left out.
inline std::string form_encode(const Headers& pairs) {
  std::string text;
  for (const auto& [name, value] : pairs) {
    if (!value.empty())
      text.append(text.empty() ? "" : "&").append(name + '=') += url_escape(value);
  }
  return text;
}

std::optional<Timestamp> parse_http_date(const std::string& text);

/// A URL that may be sent a credential.
struct SafeUrl {
  std::string origin;  ///< Scheme, host and port.
  std::string rest;    ///< Path, query and fragment; "/" if there are none.
};

/// Accepts https://, and http:// to loopback. `what` names the URL in the error, which does not
/// repeat it.
Result<SafeUrl> parse_safe_url(const std::string& url, const std::string& what);

/// The I/O half of an event loop. Only wake() may be called from another thread.
class Network : public Clock::Sleeper {
 public:
  virtual ~Network() = default;
  /// As Runtime::fetch().
  virtual Pending fetch(HttpRequest request, Done<HttpResponse> done) = 0;
  /// Waits for I/O, a wake() or `timeout`, then moves the transfers on and calls their callbacks.
  virtual void poll(Duration timeout) = 0;
  virtual bool busy() const = 0;
  /// Closes the connections. Nothing is fetched afterwards.
  virtual void close() = 0;
};

std::unique_ptr<Network> make_curl_network(const Connection& connection);

}  // namespace devknowledge::detail
