#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <sstream>
#include <string>
#include <system_error>
#include <vector>

#include "devknowledge/detail/base/text.hpp"
#include "devknowledge/detail/platform/files.hpp"
#include "devknowledge/settings.hpp"
#include "devknowledge/transport.hpp"

// Which certificates to trust. curl_setup.hpp tells libcurl, and src/grpc tells gRPC.
namespace devknowledge::detail {

/// The TLS libraries under libcurl that treat roots in a way of their own.
enum class TlsLibrary { OpenSsl, Schannel, Other };

/// Where libcurl looks for roots unless it is told otherwise.
struct BuiltInRoots {
  std::string file{};
  std::string folder{};
  bool native_store = false;  ///< That of Windows, or the Keychain. Naming a file switches it off.
  TlsLibrary library = TlsLibrary::Other;
};

/// Those of the libcurl that this process has loaded.
BuiltInRoots built_in_roots();

/// The certificates that a TLS connection trusts. With a file, they are the file's and the folder's
/// and no others. Without one, they are libcurl's own, with the folder in place of its own.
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

/// The paths of the roots under OpenSSL's hashed names. As in PATH, `folders` may list several.
inline std::vector<std::string> hashed_roots(
    const std::string& folders, std::size_t most = (std::numeric_limits<std::size_t>::max)()) {
  constexpr char separator = on_windows ? ';' : ':';
  std::vector<std::string> roots;
  std::istringstream list(folders);
  for (std::string folder; std::getline(list, folder, separator);) {
    std::error_code error;
    for (std::filesystem::directory_iterator entry(to_path(folder), error), end;
         !error && entry != end && roots.size() < most; entry.increment(error)) {
      const std::string extension = to_text(entry->path().extension());
      if (extension.size() == 2 && is_digit(extension[1])) roots.push_back(to_text(entry->path()));
    }
  }
  return roots;
}

/// Whether they are on this machine. A vendored libcurl has the paths of the one that built it.
inline bool are_present(const BuiltInRoots& roots) {
  if (roots.native_store) return true;
  if (roots.file.empty()) return !hashed_roots(roots.folder, 1).empty();
  std::error_code ignored;
  return std::filesystem::exists(to_path(roots.file), ignored);
}

inline TrustedRoots roots_in_variables() {
  TrustedRoots roots{read_variable("SSL_CERT_FILE"), read_variable("SSL_CERT_DIR")};
  const std::string curls = read_variable("CURL_CA_BUNDLE");
  if (roots.file.empty()) roots.file = curls;
  // libcurl takes only one file.
  if (!curls.empty() && curls != roots.file) roots.pem = pem_text(roots.file) + pem_text(curls);
  if (!roots.file.empty() || !roots.folder.empty()) roots.source = RootsSource::Environment;
  return roots;
}

/// The chosen file alone, or else what the curl command trusts.
inline TrustedRoots find_roots(const std::string& chosen_file,
                               const BuiltInRoots& built_in = built_in_roots()) {
  if (!chosen_file.empty()) return {.file = chosen_file, .source = RootsSource::Option};
  // Other programs set the variables for OpenSSL, and their file would replace the Windows store.
  if (built_in.library == TlsLibrary::Schannel) return {};
  TrustedRoots roots = roots_in_variables();
  if (!are_present(built_in)) {
    if (roots.file.empty()) roots.file = system_roots_file();
    if (roots.folder.empty()) roots.folder = system_roots_folder();
  } else if (!roots.file.empty() && roots.folder.empty()) {
    roots.folder = built_in.folder;
  }
  return roots;
}

/// Some of a connection's roots, to try before all of them: to parse the system's file costs more
/// than all the rest of a short program, while OpenSSL reads a hashed folder one root at a time.
/// The file is one root of that folder, as libcurl puts its own file in place of none.
///
/// Nothing if the user has named a file, which the server probably needs.
inline std::optional<TrustedRoots> roots_to_try_first(
    const Connection& connection, const BuiltInRoots& built_in = built_in_roots()) {
  if (built_in.library != TlsLibrary::OpenSsl) return std::nullopt;
  const bool has_file = !connection.ca_file.empty();
  if (has_file && (connection.ca_file != system_roots_file() || !connection.ca_pem.empty()))
    return std::nullopt;
  const bool keeps_built_in = !has_file && connection.ca_folder.empty();
  const std::string& folder = keeps_built_in ? built_in.folder : connection.ca_folder;
  const std::vector<std::string> first = hashed_roots(folder, 1);
  if (first.empty()) return std::nullopt;
  return TrustedRoots{first.front(), folder};
}

/// Two sentences for an error about a certificate. An empty `file` stands for libcurl's own.
inline std::string roots_advice(const std::string& file,
                                const BuiltInRoots& built_in = built_in_roots()) {
  const std::string& used = file.empty() ? built_in.file : file;
  const std::string first = used.empty() || (file.empty() && built_in.native_store)
                                ? "The roots were the system's."
                                : "The CA file was " + shown_path(used) + '.';
  if (built_in.library == TlsLibrary::Schannel)
    return first + " Add the CA to the Windows store: SSL_CERT_FILE and SSL_CERT_DIR do not apply.";
  return first +
         " SSL_CERT_FILE takes the path of another CA file, and SSL_CERT_DIR that of a "
         "hashed folder.";
}

}  // namespace devknowledge::detail
