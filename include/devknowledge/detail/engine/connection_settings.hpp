#pragma once

#include <string>

#include "devknowledge/client_options.hpp"
#include "devknowledge/detail/http/roots.hpp"
#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/version.hpp"

namespace devknowledge::detail {

inline Result<std::string> find_endpoint(const std::string& chosen) {
  constexpr const char* variable = "DEVELOPERKNOWLEDGE_ENDPOINT";
  const std::string url = chosen.empty() ? read_variable(variable) : std::string(trim(chosen));
  if (chosen.empty() && url.empty()) return "https://developerknowledge.googleapis.com";
  const std::string what = chosen.empty() ? variable : "The endpoint";
  if (Status status = refuse_placeholder(what, url); !status.ok()) return status;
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
  if (Status status = refuse_placeholder("The quota project", options.quota_project); !status.ok())
    return status;
  if (Status status = refuse_secret("The quota project", options.quota_project, "a project's id");
      !status.ok())
    return status;
  // Google compresses a reply only for a user agent that says "gzip".
  const std::string agent =
      options.user_agent + " devknowledge-cpp/" + std::string(version) + " (gzip)";
  const TrustedRoots roots = find_roots(options.ca_file);
  return Connection{*endpoint,
                    options.api_version,
                    roots.file,
                    options.proxy,
                    std::string(trim(agent)),
                    options.max_reply_bytes,
                    roots.folder,
                    roots.source,
                    roots.pem};
}

}  // namespace devknowledge::detail
