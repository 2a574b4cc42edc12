#include "devknowledge/credentials.hpp"

#include <filesystem>
#include <memory>
#include <utility>

#include "devknowledge/detail/credentials_file.hpp"
#include "devknowledge/detail/identity.hpp"
#include "devknowledge/detail/process.hpp"
#include "devknowledge/detail/worker.hpp"

namespace devknowledge {
namespace {

using detail::CredentialsFile;
using detail::environment;
using detail::Identity;

Result<Identity> with_secret(std::string Identity::*field, const std::string& secret,
                             const std::string& source) {
  const Result<std::string> clean = detail::clean_secret(secret, source);
  if (!clean) return clean.status();
  Identity identity{.source = source, .principal = *clean};
  identity.*field = *clean;
  return identity;
}

// A key belongs to a project; a token may be told which one to charge.
Result<Identity> with_quota_project(Result<Identity> identity) {
  if (!identity || !identity->api_key.empty()) return identity;
  std::string project = environment("GOOGLE_CLOUD_QUOTA_PROJECT");
  if (!project.empty()) identity->quota_project = std::move(project);
  return identity;
}

std::filesystem::path gcloud_file() {
  constexpr const char* name = "application_default_credentials.json";
  const std::filesystem::path config = environment("CLOUDSDK_CONFIG");
  const std::filesystem::path home = environment("HOME");
  if (!config.empty()) return config / name;
  return home.empty() ? home : home / ".config/gcloud" / name;
}

Result<Identity> from_metadata_server(const std::string& named_host, const std::string& tried) {
  const std::string host = named_host.empty() ? "metadata.google.internal" : named_host;
  // Only the form is checked. The request is plain HTTP, and carries no secret.
  const Result<detail::SafeUrl> url = detail::parse_safe_url("https://" + host, "");
  if (!url || url->rest != "/" || detail::contains(host, "/")) {
    return detail::bad_credentials("GCE_METADATA_HOST must be a host, with or without a port.");
  }
  return Identity{.token_source = detail::metadata_source(host, !named_host.empty()),
                  .source = "the metadata server at " + host + " (tried first: " + tried + ')',
                  .principal = "metadata " + host};
}

// `tried` lists what came before. A source that is there but broken ends the search.
Result<Identity> from_application_default(std::string tried, bool ask_metadata) {
  constexpr const char* variable = "GOOGLE_APPLICATION_CREDENTIALS";
  if (const std::string path = environment(variable); !path.empty()) {
    return CredentialsFile::read(path, variable);
  }
  const std::string gcloud = gcloud_file().string();
  if (std::error_code unseen; std::filesystem::exists(gcloud, unseen)) {
    return CredentialsFile::read(gcloud, "written by gcloud");
  }
  tried += variable + (", " + (gcloud.empty() ? "gcloud's file" : detail::excerpt(gcloud, 400)));
  const std::string host = environment("GCE_METADATA_HOST");
  if (ask_metadata || !host.empty()) return from_metadata_server(host, tried);
  return detail::bad_credentials(
      "No credentials were found. Set DEVELOPERKNOWLEDGE_API_KEY to an API key, or run "
      "\"gcloud auth application-default login\". On Google Cloud, use "
      "Credentials::application_default() or set GCE_METADATA_HOST. Tried: " +
      tried + '.');
}

Result<Identity> from_environment() {
  std::string tried;
  for (const std::string variable : {"DEVELOPERKNOWLEDGE_API_KEY", "GOOGLE_API_KEY"}) {
    const std::string key = environment(variable.c_str());
    if (!key.empty()) return with_secret(&Identity::api_key, key, "the variable " + variable);
    tried += variable + ", ";
  }
  return from_application_default(tried, false);
}

}  // namespace

Credentials::Credentials(Resolver resolve)
    : resolve_(std::make_shared<const Resolver>(
          [resolve = std::move(resolve)] { return with_quota_project(resolve()); })) {}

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

Credentials Credentials::application_default() {
  return Credentials([] { return from_application_default("", true); });
}

Credentials Credentials::from_file(std::string path) {
  return Credentials(
      [path = std::move(path)] { return CredentialsFile::read(path, "Credentials::from_file"); });
}

}  // namespace devknowledge
