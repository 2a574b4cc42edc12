#pragma once

#include <filesystem>
#include <string>
#include <system_error>

#include "devknowledge/client_options.hpp"
#include "devknowledge/detail/http.hpp"
#include "devknowledge/detail/process.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/version.hpp"

namespace devknowledge::detail {

/// Looks at run time, because a vendored libcurl remembers the path of the machine that built it.
inline std::string find_ca_file(const std::string& chosen) {
  if (!chosen.empty()) return chosen;
  if (std::string variable = environment("SSL_CERT_FILE"); !variable.empty()) return variable;
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) return path;
  }
  return {};
}

inline Result<std::string> find_endpoint(const std::string& chosen) {
  constexpr const char* variable = "DEVELOPERKNOWLEDGE_ENDPOINT";
  const std::string url = chosen.empty() ? environment(variable) : std::string(trim(chosen));
  if (chosen.empty() && url.empty()) return "https://developerknowledge.googleapis.com";
  const std::string what = chosen.empty() ? variable : "The endpoint";
  const Result<SafeUrl> parsed = parse_safe_url(url, what);
  if (!parsed) return parsed.status();
  if (parsed->rest != "/")
    return invalid(what + " takes a scheme, a host and a port, but no path.");
  return parsed->origin;
}

/// The options, with the environment and the defaults filled in.
inline Result<Connection> resolve_connection(const ClientOptions& options) {
  const Result<std::string> endpoint = find_endpoint(options.endpoint);
  if (!endpoint) return endpoint.status();
  if (has_control(options.user_agent) || has_control(options.quota_project)) {
    return invalid("The user agent and the quota project cannot hold control characters.");
  }
  // Google compresses a reply only for a user agent that says "gzip".
  const std::string agent =
      options.user_agent + " devknowledge-cpp/" + std::string(version) + " (gzip)";
  return Connection{*endpoint,     options.api_version,      find_ca_file(options.ca_file),
                    options.proxy, std::string(trim(agent)), options.max_reply_bytes};
}

}  // namespace devknowledge::detail
