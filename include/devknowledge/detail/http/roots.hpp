#pragma once

#include <fstream>
#include <sstream>
#include <string>

#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// The certificates that a TLS connection trusts.
struct TrustedRoots {
  std::string file{};
  std::string folder{};
  RootsSource source = RootsSource::System;
  std::string pem{};  ///< If set, it stands for `file`: that file's text, and another's.
};

inline std::string pem_text(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(to_path(path), std::ios::binary).rdbuf();
  return text.str() + '\n';
}

/// The chosen file alone, or else what the curl command trusts. It looks at run time, because a
/// vendored libcurl remembers the paths of the machine that built it.
inline TrustedRoots find_roots(const std::string& chosen_file) {
  if (!chosen_file.empty()) return {.file = chosen_file, .source = RootsSource::Option};
  TrustedRoots roots{read_variable("SSL_CERT_FILE"), read_variable("SSL_CERT_DIR")};
  const std::string curls = read_variable("CURL_CA_BUNDLE");
  if (roots.file.empty()) roots.file = curls;
  // libcurl takes only one file.
  if (!curls.empty() && curls != roots.file) roots.pem = pem_text(roots.file) + pem_text(curls);
  if (!roots.file.empty() || !roots.folder.empty()) roots.source = RootsSource::Environment;
  if (roots.file.empty()) {
    roots.file = system_roots_file();
  } else if (roots.folder.empty()) {
    roots.folder = system_roots_folder();
  }
  return roots;
}

/// To parse the system's file costs more than all the rest of a short program, while a folder is
/// read one root at a time. Empty if the user has named other roots, which the server probably
/// needs.
inline std::string folder_to_try_first(const Connection& connection) {
  if (connection.ca_file.empty() || connection.roots_source == RootsSource::Option) return {};
  if (connection.roots_source == RootsSource::System) return system_roots_folder();
  const bool is_systems_file =
      connection.ca_file == system_roots_file() && connection.ca_pem.empty();
  return is_systems_file ? connection.ca_folder : "";
}

/// Two sentences for an error about a certificate.
inline std::string roots_advice(const std::string& file) {
  return "The CA file was " + (file.empty() ? "the TLS library's own" : shown_path(file)) +
         ". SSL_CERT_FILE takes the path of another, and SSL_CERT_DIR that of a hashed folder.";
}

}  // namespace devknowledge::detail
