#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include "devknowledge/detail/auth/token_exchange.hpp"
#include "devknowledge/detail/platform/crypto.hpp"
#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/detail/runtime/worker.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/utf8.hpp"

// Each of Google's ways to a token. Their URLs have been checked.
namespace devknowledge::detail {

inline constexpr const char* token_scope = "https://www.googleapis.com/auth/cloud-platform";

inline std::string base64_url(std::string_view data) {
  std::string text = base64(data);
  std::erase(text, '=');
  std::replace(text.begin(), text.end(), '+', '-');
  std::replace(text.begin(), text.end(), '/', '_');
  return text;
}

/// An RS256 JSON Web Token; empty if signing fails.
inline std::string make_jwt(const RsaSigner& sign, const std::string& header, const Json& claims) {
  const std::string message = base64_url(header) + '.' + base64_url(dump_json(claims));
  const std::string signature = sign(message);
  return signature.empty() ? "" : message + '.' + base64_url(signature);
}

/// A file of up to 1 MiB, without a byte order mark. The error's message follows its name.
inline Result<std::string> read_small_file(const std::string& path) {
  const auto unreadable = [] {
    return bad_credentials("cannot be read: " + std::generic_category().message(errno) + '.');
  };
  const File file = open_to_read(path);
  if (!file) return unreadable();
  std::string text;
  std::array<char, 4096> block{};
  while (const std::size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), size);
    if (text.size() > std::size_t{1} << 20U) return bad_credentials("is larger than 1 MiB.");
  }
  if (std::ferror(file.get()) != 0) return unreadable();
  if (text.find('\0') != std::string::npos) {
    return bad_credentials("is not UTF-8 text. If it is UTF-16, save it as UTF-8.");
  }
  return std::string(without_bom(text));
}

/// Where a token server wants the OAuth client's id and secret.
enum class ClientSecretIn { Form, Header };

struct OAuthClient {
  std::string id;
  std::string secret;
  ClientSecretIn place;
};

inline HttpRequest refresh_request(const std::string& url, const OAuthClient& client,
                                   const std::string& refresh_token) {
  Headers form{{"grant_type", "refresh_token"}, {"refresh_token", refresh_token}};
  if (client.place == ClientSecretIn::Form) {
    form.insert(form.end(), {{"client_id", client.id}, {"client_secret", client.secret}});
    return form_post(url, form);
  }
  HttpRequest request = form_post(url, form);
  request.headers.emplace_back("authorization", "Basic " + base64(client.id + ':' + client.secret));
  return request;
}

inline Status with_login_advice(const Status& status) {
  if (status.reason() != "invalid_grant") return status;
  return {status.code(),
          status.message() + " Sign in again: gcloud auth application-default login.",
          status.details()};
}

inline TokenSource refresh_token_source(const std::string& url, const OAuthClient& client,
                                        const std::string& first_token) {
  const auto refresh_token = std::make_shared<std::string>(first_token);
  return [=](Runtime& runtime, const Done<AccessToken>& done) {
    const Secrets secrets{client.secret, base64(client.id + ':' + client.secret), *refresh_token};
    const Timestamp asked = runtime.clock().wall_time();
    const auto read = [refresh_token, asked, done](Result<std::string> body) {
      if (!body) return done(with_login_advice(body.status()));
      // The server may retire the refresh token, and send its successor.
      const Result<Json> reply = parse_json(*body);
      if (reply && !(*reply)["refreshToken"].text().empty()) {
        *refresh_token = (*reply)["refreshToken"].text();
      }
      done(read_token(*body, asked));
    };
    return ask_token_server(runtime, refresh_request(url, client, *refresh_token), secrets, read);
  };
}

inline TokenSource service_account_source(const std::string& url, const std::string& email,
                                          const std::string& key_id, const RsaSigner& sign) {
  Json::Object fields{{"alg", "RS256"}, {"typ", "JWT"}};
  if (!key_id.empty()) fields.push_back({"kid", key_id});
  return [=, header = dump_json(std::move(fields))](Runtime& runtime, Done<AccessToken> done) {
    const std::int64_t now =
        runtime.clock().wall_time().time_since_epoch() / std::chrono::seconds(1);
    const std::string jwt = make_jwt(sign, header,
                                     Json::Object{{"iss", email},
                                                  {"scope", token_scope},
                                                  {"aud", url},
                                                  {"iat", now},
                                                  {"exp", now + 3600}});
    if (jwt.empty()) {
      return runtime.soon([done] { done(bad_credentials("OpenSSL cannot sign with the key.")); });
    }
    const Headers form{{"grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"},
                       {"assertion", jwt}};
    return fetch_token(runtime, form_post(url, form), {jwt}, std::move(done));
  };
}

inline TokenSource impersonating(TokenSource caller, const std::string& url,
                                 const Json::Array& delegates, std::int64_t lifetime_seconds) {
  const std::string body =
      dump_json(Json::Object{{"scope", Json::Array{Json(token_scope)}},
                             {"delegates", delegates},
                             {"lifetime", std::to_string(lifetime_seconds) + 's'}});
  return traded(std::move(caller), [url, body](const std::string& token) {
    return HttpRequest{
        url, {{"authorization", "Bearer " + token}, {"content-type", "application/json"}}, body};
  });
}

/// Another provider's token: the whole of `text`, or its JSON member `field` if that is named.
inline Result<AccessToken> read_subject_token(const std::string& text, const std::string& field) {
  std::string value(trim(text));
  if (!field.empty()) {
    const Result<Json> json = parse_json(text, "The subject token");
    if (!json) return bad_credentials(json.status().message());
    value = trim((*json)[field].text());
  }
  if (!value.empty()) return AccessToken{std::move(value)};
  return bad_credentials("The subject token " +
                         (field.empty() ? "is empty." : "has no \"" + excerpt(field) + "\"."));
}

/// Reads the file for every token, because its owner rotates it.
inline TokenSource subject_file_source(const std::string& path, const std::string& field) {
  const std::function<Result<AccessToken>()> read = [path, field]() -> Result<AccessToken> {
    const Result<std::string> text = read_small_file(path);
    if (text) return read_subject_token(*text, field);
    return bad_credentials("The subject token file " + shown_path(path) + ' ' +
                           text.status().message());
  };
  return [read, worker = std::make_shared<Worker>()](Runtime& runtime, Done<AccessToken> done) {
    return worker->run(runtime, read, std::move(done));
  };
}

inline TokenSource subject_url_source(const HttpRequest& request, const std::string& field) {
  Secrets secrets;
  for (const auto& [name, value] : request.headers) {
    secrets.push_back(value.substr(value.rfind(' ') + 1));  // Without "Bearer ".
  }
  return [=](Runtime& runtime, const Done<AccessToken>& done) {
    return ask_token_server(runtime, request, secrets, [field, done](Result<std::string> body) {
      done(body ? read_subject_token(*body, field) : body.status());
    });
  };
}

/// Unless the server is `known` to exist or has answered before, a failure to connect means that
/// this is not Google Cloud, and is not worth retries. The next call asks again.
inline TokenSource metadata_source(const std::string& host, bool known) {
  const HttpRequest request{
      .url = "http://" + host + "/computeMetadata/v1/instance/service-accounts/default/token",
      .headers = {{"metadata-flavor", "Google"}},
      .bypass_proxy = true};
  return [request, exists = std::make_shared<bool>(known)](Runtime& runtime,
                                                           const Done<AccessToken>& done) {
    return fetch_token(runtime, request, {}, [exists, done](Result<AccessToken> token) {
      *exists = *exists || token.status().details().origin != Origin::Connection;
      done(*exists ? std::move(token) : bad_credentials(token.status().message()));
    });
  };
}

}  // namespace devknowledge::detail
