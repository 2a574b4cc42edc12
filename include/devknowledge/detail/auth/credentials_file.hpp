#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "devknowledge/detail/auth/token_sources.hpp"
#include "devknowledge/settings.hpp"

namespace devknowledge::detail {

/// Reads Google's JSON credentials files. It keeps the first problem and reads on, so that each
/// kind below is a plain list of its fields.
class CredentialsFile {
 public:
  /// `named_by` says, for messages, why this file: "GOOGLE_APPLICATION_CREDENTIALS".
  static Result<Identity> read(const std::string& path, const std::string& named_by) {
    if (Status status = refuse_placeholder(named_by, path); !status.ok()) {
      return bad_credentials(status.message());
    }
    if (Status status = refuse_secret(named_by, path, "the path of a credentials file");
        !status.ok()) {
      return bad_credentials(status.message() + " Save that in a file, and give the file's path.");
    }
    const std::string name = "file " + shown_path(path) + " (" + named_by + ')';
    CredentialsFile file;
    Identity identity = file.load(path);
    if (!file.problem_.empty()) {
      const Status fault = bad_credentials("The credentials " + name + ' ' + file.problem_);
      if (!file.unsupported_) return fault;
      return with_code_advice(fault, "Credentials::token_callback takes tokens from any source.");
    }
    identity.source = "the " + name;
    return identity;
  }

 private:
  Identity load(const std::string& path) {
    const Result<std::string> content = read_small_file(path);
    if (!content)
      return unusable(content.status().message() + " The setting takes the path of a JSON file.");
    const Result<Json> json = parse_json(*content, "has content that");
    if (!json) return unusable(json.status().message());
    Identity identity = any_kind(*json);
    identity.quota_project = optional_text(*json, "quota_project_id");
    identity.universe = universe_;
    return identity;
  }

  Identity any_kind(const Json& json) {
    if (!json["installed"].is_null() || !json["web"].is_null()) {
      fail(
          "describes an OAuth client, not an account. Sign in with it: "
          "gcloud auth application-default login --client-id-file=FILE.");
    }
    if (const std::string domain = lower(optional_text(json, "universe_domain"));
        !domain.empty() && universe_ == google_universe) {
      universe_ = domain;
    }
    const std::string type = text(json, "type");
    if (type == "external_account_authorized_user") return federated_user(json);
    if (type == "authorized_user") return authorized_user(json);
    if (type == "service_account") return service_account(json);
    if (type == "impersonated_service_account") return impersonated(json);
    if (type == "external_account") return external_account(json);
    fail("has the type \"" + (looks_like_secret(type) ? "" : excerpt(type, 60)) +
         "\", which is not supported. Use authorized_user, service_account, "
         "impersonated_service_account, external_account or external_account_authorized_user.");
    return {};
  }

  Identity authorized_user(const Json& json) {
    return user(json, token_uri(json), ClientSecretIn::Form);
  }

  // Whoever signs in to gcloud through their company's identity provider.
  Identity federated_user(const Json& json) {
    return user(json, url(json, "token_url", "https://sts." + universe_ + "/v1/oauthtoken"),
                ClientSecretIn::Header);
  }

  Identity user(const Json& json, const std::string& token_url, ClientSecretIn place) {
    const std::string token = text(json, "refresh_token");
    const OAuthClient client{text(json, "client_id"), text(json, "client_secret"), place};
    return {.token_source = refresh_token_source(token_url, client, token), .principal = token};
  }

  Identity service_account(const Json& json) {
    const std::string email = text(json, "client_email");
    const std::string address = token_uri(json);
    const Result<RsaSigner> signer = make_rsa_signer(text(json, "private_key"));
    if (!signer) return unusable(signer.status().message());
    const std::string key_id = optional_text(json, "private_key_id");
    return {.token_source = service_account_source(address, email, key_id, *signer),
            .principal = email};
  }

  Identity impersonated(const Json& json) {
    const Json& source = json["source_credentials"];
    if (source.members().empty()) fail("has no \"source_credentials\".");
    return impersonate(any_kind(source).token_source, json);
  }

  Identity impersonate(TokenSource caller, const Json& json) {
    const std::string address = url(json, "service_account_impersonation_url");
    const Json& lifetime = json["service_account_impersonation"]["token_lifetime_seconds"];
    if (!lifetime.is_null() && !lifetime.integer()) {
      fail("has a \"token_lifetime_seconds\" that is not a whole number.");
    }
    if (!json["delegates"].is_null() && json["delegates"].as<Json::Array>() == nullptr) {
      fail("has \"delegates\" that are not a list.");
    }
    return {.token_source = impersonating(std::move(caller), address, json["delegates"].items(),
                                          lifetime.integer().value_or(3600)),
            .principal = address};
  }

  Identity external_account(const Json& json) {
    if (!optional_text(json, "client_id").empty()) {
      fail("has a \"client_id\" for the token exchange, which is not supported.");
    }
    const std::string audience = text(json, "audience");
    const bool impersonates = !optional_text(json, "service_account_impersonation_url").empty();
    Headers form{{"grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"},
                 {"requested_token_type", "urn:ietf:params:oauth:token-type:access_token"},
                 {"audience", audience},
                 {"scope", token_scope},
                 {"subject_token_type", text(json, "subject_token_type")}};
    if (auto project = optional_text(json, "workforce_pool_user_project"); !project.empty()) {
      form.emplace_back("options", dump_json(Json::Object{{"userProject", std::move(project)}}));
    }
    const std::string address = url(json, "token_url", "https://sts." + universe_ + "/v1/token");
    TokenSource source = traded(subject_source(json["credential_source"]),
                                [address, form](const std::string& token) {
                                  Headers whole = form;
                                  whole.emplace_back("subject_token", token);
                                  return form_post(address, whole);
                                });
    if (impersonates) return impersonate(std::move(source), json);
    return {.token_source = std::move(source), .principal = audience};
  }

  TokenSource subject_source(const Json& json) {
    for (const char* kind : {"environment_id", "executable", "certificate"}) {
      if (json[kind].is_null()) continue;
      fail("has a credential_source with \"" + std::string(kind) +
           "\", which is not supported. Use a file or a URL.");
      unsupported_ = true;
    }
    const std::string format = optional_text(json["format"], "type");
    if (!format.empty() && format != "text" && format != "json") {
      fail("has the subject token format \"" + excerpt(format, 60) + "\", not text or json.");
    }
    const std::string field =
        format == "json" ? text(json["format"], "subject_token_field_name") : "";
    if (const std::string path = optional_text(json, "file"); !path.empty()) {
      return subject_file_source(path, field);
    }
    if (json["url"].is_null()) fail("has no credential_source with a \"file\" or a \"url\".");
    HttpRequest request{url(json, "url")};
    for (const auto& [name, value] : json["headers"].members()) {
      request.headers.emplace_back(lower(name), trim(value.text()));
    }
    return subject_url_source(request, field);
  }

  std::string token_uri(const Json& json) {
    return url(json, "token_uri", "https://oauth2." + universe_ + "/token");
  }

  std::string url(const Json& json, const std::string& name, const std::string& usual = {}) {
    const std::string given = usual.empty() ? text(json, name) : optional_text(json, name);
    const Result<SafeUrl> safe =
        parse_safe_url(given.empty() ? usual : given, "has a \"" + name + "\" that");
    if (safe) return safe->origin + safe->rest;
    fail(safe.status().message());
    return {};
  }

  std::string text(const Json& json, const std::string& name) {
    std::string value = optional_text(json, name);
    if (value.empty()) fail("has no \"" + name + "\".");
    return value;
  }

  std::string optional_text(const Json& json, const std::string& name) {
    const Json& value = json[name];
    if (!value.is_null() && value.as<std::string>() == nullptr) {
      fail("has a \"" + name + "\" that is not a string.");
    }
    return std::string(trim(value.text()));
  }

  Identity unusable(std::string problem) {
    fail(std::move(problem));
    return {};
  }

  void fail(std::string problem) {
    if (problem_.empty()) problem_ = std::move(problem);
  }

  std::string universe_ = google_universe;
  std::string problem_;
  bool unsupported_ = false;
};

}  // namespace devknowledge::detail
