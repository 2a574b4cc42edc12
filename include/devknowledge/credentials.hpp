#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "devknowledge/result.hpp"
#include "devknowledge/time.hpp"

namespace devknowledge {

namespace detail {
struct Identity;
}

/// An OAuth 2 access token.
struct AccessToken {
  std::string value{};
  std::optional<Timestamp> expires{};  ///< Without it, the token is kept until a 401.
};

/// How a client signs in. Variables and files are read when the client is constructed; a fault in
/// them shows in Client::status() and fails every call. Secrets never travel in a URL.
/// GOOGLE_CLOUD_QUOTA_PROJECT, if set, is the quota project of every kind but an API key.
class Credentials {
 public:
  /// The first of DEVELOPERKNOWLEDGE_API_KEY, GOOGLE_API_KEY and the Application Default
  /// Credentials files. The metadata server is asked only if GCE_METADATA_HOST is set. If there is
  /// none of these, it is none(); one that is there but broken is an error.
  Credentials();

  /// No credentials. Search and get work, within limits that an IP address shares; answers do not.
  static Credentials none();
  /// An API key. Outer white space is dropped, and a placeholder such as `${KEY}` is an error.
  static Credentials api_key(std::string key);
  /// A fixed access token, which is never refreshed.
  static Credentials bearer_token(std::string token);
  /// Tokens from your own code: asked for at the first call, shortly before one expires, and after
  /// a 401. `fetch` runs on a thread of its own and may block, but the client's destructor waits
  /// for it. UNAVAILABLE and DEADLINE_EXCEEDED from it are retried, and an exception is
  /// UNAUTHENTICATED.
  static Credentials token_callback(std::function<Result<AccessToken>()> fetch);
  /// Application Default Credentials in Google's order: the file in
  /// GOOGLE_APPLICATION_CREDENTIALS, gcloud's file, then the metadata server. A file that is
  /// broken is an error, not a reason to go on to the next.
  static Credentials application_default();
  /// A credentials file of type authorized_user, external_account_authorized_user, service_account,
  /// impersonated_service_account or external_account (with a file or a URL as its source). A
  /// service account key needs a build with OpenSSL.
  static Credentials from_file(std::string path);

 private:
  friend struct detail::Identity;
  using Resolver = std::function<Result<detail::Identity>()>;

  explicit Credentials(Resolver resolve);

  std::shared_ptr<const Resolver> resolve_;
};

}  // namespace devknowledge

#include "devknowledge/detail/base/end_header.hpp"
