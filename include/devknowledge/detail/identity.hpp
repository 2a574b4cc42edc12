#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "devknowledge/credentials.hpp"
#include "devknowledge/detail/text.hpp"
#include "devknowledge/runtime.hpp"

namespace devknowledge::detail {

/// Gets one token on the event loop. Caching, timeouts and retries are the caller's. Its errors
/// hold none of its secrets.
using TokenSource = std::function<Pending(Runtime&, Done<AccessToken>)>;

/// Credentials once found. Exactly one of the first three fields is set.
struct Identity {
  std::string api_key{};
  std::string bearer_token{};
  TokenSource token_source{};
  /// Where they came from, to follow "from" in a message: "the variable GOOGLE_API_KEY".
  std::string source{};
  /// Sent as x-goog-user-project, unless ClientOptions::quota_project replaces it.
  std::string quota_project{};
  /// The same in every process that uses these credentials. Only its digest is stored.
  std::string principal{};

  static Result<Identity> of(const Credentials& credentials) { return (*credentials.resolve_)(); }
};

inline Status bad_credentials(std::string message) {
  return {StatusCode::Unauthenticated, std::move(message), {.origin = Origin::Credentials}};
}

/// A key or token fit for a header. The error never shows it.
inline Result<std::string> clean_secret(std::string_view secret, const std::string& source) {
  secret = trim(secret);
  if (secret.empty()) return bad_credentials("The key or token from " + source + " is empty.");
  for (const char c : secret) {
    if (c <= ' ' || c > '~') {
      return bad_credentials("The key or token from " + source +
                             " holds a space, a line break or a character outside ASCII.");
    }
  }
  return std::string(secret);
}

}  // namespace devknowledge::detail
