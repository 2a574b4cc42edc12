#include "devknowledge/credentials.hpp"

#include <memory>
#include <utility>

#include "devknowledge/detail/identity.hpp"
#include "devknowledge/detail/process.hpp"
#include "devknowledge/detail/worker.hpp"

namespace devknowledge {
namespace {

using detail::Identity;

Result<Identity> with_secret(std::string Identity::*field, const std::string& secret,
                             const std::string& source) {
  const Result<std::string> clean = detail::clean_secret(secret, source);
  if (!clean) return clean.status();
  Identity identity{.source = source, .principal = *clean};
  identity.*field = *clean;
  return identity;
}

Result<Identity> from_environment() {
  for (const char* variable : {"DEVELOPERKNOWLEDGE_API_KEY", "GOOGLE_API_KEY"}) {
    const std::string key = detail::environment(variable);
    if (key.empty()) continue;
    return with_secret(&Identity::api_key, key, std::string("the variable ") + variable);
  }
  return detail::bad_credentials(
      "No credentials were found. Set DEVELOPERKNOWLEDGE_API_KEY or GOOGLE_API_KEY.");
}

}  // namespace

Credentials::Credentials(Resolver resolve)
    : resolve_(std::make_shared<const Resolver>(std::move(resolve))) {}

Credentials::Credentials() : Credentials(from_environment) {}

Credentials Credentials::api_key(std::string key) {
  return Credentials([key = std::move(key)] {
    return with_secret(&Identity::api_key, key, "Credentials::api_key");
  });
}

Credentials Credentials::bearer_token(std::string token) {
  return Credentials([token = std::move(token)] {
    return with_secret(&Identity::bearer_token, token, "Credentials::bearer_token");
  });
}

Credentials Credentials::token_callback(std::function<Result<AccessToken>()> fetch) {
  return Credentials([fetch = std::move(fetch)]() -> Result<Identity> {
    if (!fetch) return detail::bad_credentials("The token callback is empty.");
    const auto source = [fetch, worker = std::make_shared<detail::Worker>()](
                            Runtime& runtime, Done<AccessToken> done) {
      return worker->run(runtime, fetch, std::move(done));
    };
    return Identity{.token_source = source, .source = "the token callback"};
  });
}

}  // namespace devknowledge
