#pragma once

#include <curl/curl.h>

#include <string>

#include "devknowledge/detail/http/roots.hpp"
#include "devknowledge/detail/platform/crypto.hpp"

// What every user of libcurl in this library does in the same way.
namespace devknowledge::detail {

/// Starts libcurl, once. The reference is never given back, so an application's own cleanup cannot
/// pull libcurl from under a client.
inline void start_curl() {
  keep_openssl_at_exit();
  [[maybe_unused]] static const CURLcode started = curl_global_init(CURL_GLOBAL_DEFAULT);
}

/// How the libcurl of this process was built. It is asked once, as each asking rewrites the answer.
inline const curl_version_info_data& loaded_curl() {
  start_curl();
  static const curl_version_info_data* const curl = curl_version_info(CURLVERSION_NOW);
  return *curl;
}

/// The CURLOPT_CAPATH that trusts no folder. From libcurl 8.21, null stands for the built-in
/// folder, so that is replaced by a path that can hold no file. Elsewhere null is better: libcurl
/// keeps the roots that it has parsed only when no folder is set.
inline const char* no_folder(const curl_version_info_data& curl = loaded_curl()) {
  constexpr unsigned null_means_built_in = CURL_VERSION_BITS(8, 21, 0);
  return curl.version_num >= null_means_built_in && curl.capath != nullptr ? null_device : nullptr;
}

/// Takes the parts of a TrustedRoots, for the server and for an https:// proxy. Not every TLS
/// library has folders or proxies, so only the file's option has to succeed. `pem` must outlive the
/// transfer.
inline CURLcode trust_roots(CURL* easy, const std::string& file, const std::string& folder,
                            const std::string& pem) {
  if (file.empty() && folder.empty()) {
    // Windows keeps its roots in no file, and a libcurl on OpenSSL must be told to look there.
    if (on_windows) curl_easy_setopt(easy, CURLOPT_SSL_OPTIONS, long{CURLSSLOPT_NATIVE_CA});
    return CURLE_OK;
  }
  const char* only_folder = folder.empty() ? no_folder() : folder.c_str();
  curl_easy_setopt(easy, CURLOPT_CAPATH, only_folder);
  curl_easy_setopt(easy, CURLOPT_PROXY_CAPATH, only_folder);
  if (file.empty()) return CURLE_OK;
  if (!pem.empty()) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_NOCOPY};
    curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO_BLOB, &blob);
    curl_easy_setopt(easy, CURLOPT_CAINFO_BLOB, &blob);
  }
  curl_easy_setopt(easy, CURLOPT_PROXY_CAINFO, file.c_str());
  return curl_easy_setopt(easy, CURLOPT_CAINFO, file.c_str());
}

/// libcurl's words for an error, unless they may quote a setting: a proxy's URL with its password,
/// or a key that was given in place of a path.
inline std::string curl_error_text(CURLcode code, const char* words) {
  const bool may_quote = code == CURLE_SSL_CACERT_BADFILE || code == CURLE_SSL_CERTPROBLEM ||
                         code == CURLE_COULDNT_RESOLVE_PROXY || contains(words, "@");
  return excerpt(words[0] == '\0' || may_quote ? curl_easy_strerror(code) : words);
}

}  // namespace devknowledge::detail
