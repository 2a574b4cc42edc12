#pragma once

#include <curl/curl.h>

#include <string>
#include <string_view>

#include "devknowledge/detail/http/curl_setup.hpp"
#include "devknowledge/detail/http/roots.hpp"

namespace devknowledge::detail {

// A libcurl with several TLS libraries lists them all, and those not in use in brackets.
bool uses_tls_library(const curl_version_info_data& curl, const std::string& name) {
  return curl.ssl_version != nullptr && contains(' ' + std::string(curl.ssl_version), ' ' + name);
}

bool has_curl_feature([[maybe_unused]] const curl_version_info_data& curl,
                      [[maybe_unused]] std::string_view name) {
#if CURL_AT_LEAST_VERSION(7, 87, 0)
  if (curl.age < CURLVERSION_ELEVENTH) return false;
  for (const char* const* feature = curl.feature_names; *feature != nullptr; ++feature) {
    if (name == *feature) return true;
  }
#endif
  return false;
}

BuiltInRoots built_in_roots() {
  const curl_version_info_data& curl = loaded_curl();
  if (uses_tls_library(curl, "Schannel"))
    return {.native_store = true, .library = TlsLibrary::Schannel};
  return {.file = curl.cainfo != nullptr ? curl.cainfo : "",
          .folder = curl.capath != nullptr ? curl.capath : "",
          .native_store = uses_tls_library(curl, "SecureTransport") ||
                          has_curl_feature(curl, "AppleSecTrust") ||
                          has_curl_feature(curl, "NativeCA"),
          .library = uses_tls_library(curl, "OpenSSL") ? TlsLibrary::OpenSsl : TlsLibrary::Other};
}

}  // namespace devknowledge::detail
