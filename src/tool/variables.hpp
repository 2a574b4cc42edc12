#pragma once

#include <array>

#include "devknowledge/status.hpp"

namespace devknowledge::tool {

/// The environment variables that an MCP host should pass on. docs/agents.md lists the same ones.
inline constexpr std::array host_variables{"DEVELOPERKNOWLEDGE_API_KEY",
                                           "GOOGLE_API_KEY",
                                           "GOOGLE_APPLICATION_CREDENTIALS",
                                           "GOOGLE_CLOUD_QUOTA_PROJECT",
                                           "GOOGLE_CLOUD_UNIVERSE_DOMAIN",
                                           "CLOUDSDK_CONFIG",
                                           "GCE_METADATA_HOST",
                                           "DEVELOPERKNOWLEDGE_ENDPOINT",
                                           "DEVKNOWLEDGE_STORE",
                                           "DEVKNOWLEDGE_QUOTA",
                                           "DEVKNOWLEDGE_MIRROR",
                                           "XDG_CACHE_HOME",
                                           "APPDATA",
                                           "LOCALAPPDATA",
                                           "SSL_CERT_FILE",
                                           "SSL_CERT_DIR",
                                           "CURL_CA_BUNDLE",
                                           "https_proxy",
                                           "HTTPS_PROXY",
                                           "all_proxy",
                                           "ALL_PROXY",
                                           "no_proxy",
                                           "NO_PROXY"};

/// A host that is told to pass on a variable that it lacks may set NAME to the text "${NAME}". This
/// unsets each such variable, and says so on stderr. Call it before any other thread starts.
void unset_unexpanded_variables();

/// Refuses a placeholder in the variables that say how to reach the service.
Status check_network_variables();

}  // namespace devknowledge::tool
