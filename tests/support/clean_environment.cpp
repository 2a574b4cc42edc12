// Linked into every test program, so that no test can use a developer's credentials, files or
// proxy, or reach Google by leaving an option out.

#include <cstdlib>

#include "support/environment.hpp"
#include "support/loopback.hpp"

namespace devknowledge::test {
namespace {

struct CleanEnvironment {
  CleanEnvironment() {
    for (const char* name : {"DEVELOPERKNOWLEDGE_API_KEY",
                             "GOOGLE_API_KEY",
                             "GOOGLE_APPLICATION_CREDENTIALS",
                             "GOOGLE_CLOUD_QUOTA_PROJECT",
                             "CLOUDSDK_CONFIG",
                             "GCE_METADATA_HOST",
                             "GOOGLE_CLOUD_UNIVERSE_DOMAIN",
                             "DEVKNOWLEDGE_QUOTA",
                             "DEVKNOWLEDGE_MIRROR",
                             "DEVKNOWLEDGE_STORE",
                             "PAGER",
                             "CURL_CA_BUNDLE",
                             "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
                             "SSL_CERT_FILE",
                             "SSL_CERT_DIR",
                             "XDG_CACHE_HOME",
                             "XDG_CONFIG_HOME",
                             "http_proxy",
                             "HTTP_PROXY",
                             "https_proxy",
                             "HTTPS_PROXY",
                             "all_proxy",
                             "ALL_PROXY",
                             "no_proxy",
                             "NO_PROXY",
                             "grpc_proxy",
                             "no_grpc_proxy"}) {
      set_variable(name, std::nullopt);
    }
    for (const char* name : {"HOME", "APPDATA", "LOCALAPPDATA"}) set_variable(name, home.path());
    set_variable("DEVELOPERKNOWLEDGE_ENDPOINT", closed.url());
  }

  TempFolder home;
  LoopbackPort closed;
};

// Ahead of any client at namespace scope.
[[gnu::init_priority(101)]] const CleanEnvironment clean_environment;

}  // namespace
}  // namespace devknowledge::test
