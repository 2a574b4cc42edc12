#pragma once

#include "devknowledge/credentials.hpp"

#include <filesystem>
#include <memory>
#include <utility>

#include "devknowledge/detail/auth/credentials_file.hpp"
#include "devknowledge/detail/auth/identity.hpp"
#include "devknowledge/detail/base/contained.hpp"
#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/detail/runtime/worker.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge {
namespace detail {

Result<Identity> with_secret(std::string Identity::*field, const std::string& secret,
                             const std::string& source) {
  if (Status status = refuse_placeholder("The key or token from " + source, secret); !status.ok()) {
    return bad_credentials(status.message());
  }
  const Result<std::string> clean = clean_secret(secret, source);
  if (!clean) return clean.status();
  Identity identity{.source = source, .principal = *clean};
  identity.*field = *clean;
  return identity;
}

// A variable that takes anything but a secret. `expected` says what.
Result<std::string> plain_variable(const char* name, std::string_view expected) {
  std::string value = read_variable(name);
  Status status = refuse_placeholder(name, value);
  if (status.ok()) status = refuse_secret(name, value, expected);
  if (!status.ok()) return bad_credentials(status.message());
  return value;
}

// The exception's text is left out, since it may quote a secret.
Result<AccessToken> without_exceptions(const std::function<Result<AccessToken>()>& fetch) {
  Result<AccessToken> token = bad_credentials("The token callback threw an exception.");
  static_cast<void>(thrown_by("The token callback", [&] { token = fetch(); }));
  return token;
}

// A key belongs to a project. A token may be told which one to charge, and which cloud made it.
Result<Identity> with_token_variables(Result<Identity> identity) {
  if (!identity || identity->anonymous() || !identity->api_key.empty()) return identity;
  const auto project = plain_variable("GOOGLE_CLOUD_QUOTA_PROJECT", "a project's id");
  if (!project) return project.status();
  if (!project->empty()) identity->quota_project = *project;
  const auto universe = plain_variable("GOOGLE_CLOUD_UNIVERSE_DOMAIN", "a domain");
  if (!universe) return universe.status();
  if (!universe->empty() && identity->universe == google_universe)
    identity->universe = lower(*universe);
  return identity;
}

std::filesystem::path gcloud_file(const std::filesystem::path& config) {
  constexpr const char* name = "application_default_credentials.json";
  if (!config.empty()) return config / name;
  const std::filesystem::path settings = settings_folder();
  return settings.empty() ? settings : settings / "gcloud" / name;
}

Result<Identity> from_metadata_server(const std::string& named_host, const std::string& tried) {
  const std::string host = named_host.empty() ? "metadata.google.internal" : named_host;
  // Only the form is checked. The request is plain HTTP, and carries no secret.
  const Result<SafeUrl> url = parse_safe_url("https://" + host, "");
  if (!url || url->rest != "/" || contains(host, "/")) {
    return bad_credentials("GCE_METADATA_HOST must be a host, with or without a port.");
  }
  return Identity{.token_source = metadata_source(host, !named_host.empty()),
                  .source = "the metadata server at " + host + " (tried first: " + tried + ')',
                  .principal = "metadata " + host};
}

// `tried` lists what came before. A source that is there but broken ends the search.
Result<Identity> from_application_default(std::string tried, bool ask_metadata) {
  constexpr const char* variable = "GOOGLE_APPLICATION_CREDENTIALS";
  if (const std::string path = read_variable(variable); !path.empty()) {
    return CredentialsFile::read(path, variable);
  }
  const auto config = plain_variable("CLOUDSDK_CONFIG", "the path of a folder");
  if (!config) return config.status();
  const std::filesystem::path gcloud = gcloud_file(to_path(*config));
  if (std::error_code unseen; exists(std::filesystem::symlink_status(gcloud, unseen))) {
    return CredentialsFile::read(to_text(gcloud), "written by gcloud");
  }
  tried += variable + std::string(", gcloud's file");
  const auto host = plain_variable("GCE_METADATA_HOST", "a host");
  if (!host) return host.status();
  if (ask_metadata || !host->empty()) return from_metadata_server(*host, tried);
  return Identity();
}

Result<Identity> from_environment() {
  std::string tried;
  for (const std::string variable : {"DEVELOPERKNOWLEDGE_API_KEY", "GOOGLE_API_KEY"}) {
    const std::string key = read_variable(variable.c_str());
    if (!key.empty()) return with_secret(&Identity::api_key, key, "the variable " + variable);
    tried += variable + ", ";
  }
  return from_application_default(tried, false);
}

}  // namespace detail

Credentials::Credentials(Resolver resolve)
    : resolve_(std::make_shared<const Resolver>(
          [resolve = std::move(resolve)] { return detail::with_token_variables(resolve()); })) {}

Credentials::Credentials() : Credentials(detail::from_environment) {}

Credentials Credentials::none() {
  return Credentials([]() -> Result<detail::Identity> { return detail::Identity(); });
}

Credentials Credentials::api_key(std::string key) {
  return Credentials([key = std::move(key)] {
    return detail::with_secret(&detail::Identity::api_key, key, "Credentials::api_key");
  });
}

Credentials Credentials::bearer_token(std::string token) {
  return Credentials([token = std::move(token)] {
    return detail::with_secret(&detail::Identity::bearer_token, token, "Credentials::bearer_token");
  });
}

Credentials Credentials::token_callback(std::function<Result<AccessToken>()> fetch) {
  return Credentials([fetch = std::move(fetch)]() -> Result<detail::Identity> {
    if (!fetch) return detail::bad_credentials("The token callback is empty.");
    const auto source = [fetch, worker = std::make_shared<detail::Worker>()](
                            Runtime& runtime, Done<AccessToken> done) {
      return worker->run<Result<AccessToken>>(
          runtime, [fetch] { return detail::without_exceptions(fetch); }, std::move(done));
    };
    return detail::Identity{.token_source = source, .source = "the token callback"};
  });
}

Credentials Credentials::application_default() {
  return Credentials([] { return detail::from_application_default("", true); });
}

Credentials Credentials::from_file(std::string path) {
  return Credentials([path = std::move(path)] {
    return detail::CredentialsFile::read(path, "Credentials::from_file");
  });
}

}  // namespace devknowledge
