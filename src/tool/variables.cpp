#include "variables.hpp"

#include <algorithm>
#include <iostream>
#include <string>

#include "devknowledge/settings.hpp"
#include "platform/process.hpp"
#include "text/text.hpp"

namespace devknowledge::tool {
namespace {

// Windows has one variable for "https_proxy" and "HTTPS_PROXY", so letter case does not count.
bool refers_to_itself(const std::string& variable) {
  const std::string name = in_lower_case(variable);
  const std::array forms{'$' + name,           "${" + name + '}',
                         "${" + name + ":-}",  "${env:" + name + '}',
                         "{env:" + name + '}', '%' + name + '%'};
  const std::string value = in_lower_case(read_variable(variable.c_str()));
  return std::find(forms.begin(), forms.end(), value) != forms.end();
}

}  // namespace

void unset_unexpanded_variables() {
  std::string names;
  for (const char* name : host_variables) {
    if (!refers_to_itself(name)) continue;
    unset_variable(name);
    names += (names.empty() ? "" : ", ") + std::string(name);
  }
  if (names.empty()) return;
  std::cerr << "devknowledge: The host passed a placeholder in place of a value, so these count as "
               "not set: "
            << names << ".\n";
}

Status check_network_variables() {
  for (const char* name : {"SSL_CERT_FILE", "SSL_CERT_DIR", "CURL_CA_BUNDLE", "https_proxy",
                           "HTTPS_PROXY", "all_proxy", "ALL_PROXY"}) {
    if (Status status = refuse_placeholder(name, read_variable(name)); !status.ok()) return status;
  }
  return {};
}

}  // namespace devknowledge::tool
