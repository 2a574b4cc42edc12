#pragma once

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <memory>
#include <optional>
#include <string>

#include "devknowledge/detail/http/roots.hpp"
#include "devknowledge/detail/platform/crypto.hpp"
#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// A Connection in gRPC's terms. Only open() touches gRPC.
class GrpcTarget {
 public:
  static Result<GrpcTarget> of(const Connection& connection) {
    GrpcTarget target(connection);
    // A proxy could read the credential in a plain request, and is not on our loopback.
    if (!target.secure_) {
      target.proxy_ = "";
      return target;
    }
    if (Status status = target.check_proxy(); !status.ok()) return status;
    if (Status status = target.read_roots(named_roots(connection)); !status.ok()) return status;
    return target;
  }

  /// The file of roots that an error should name.
  const std::string& ca_file() const { return ca_file_; }

  std::shared_ptr<::grpc::Channel> open() const {
    ::grpc::SslCredentialsOptions tls;
    tls.pem_root_certs = roots_;
    return ::grpc::CreateCustomChannel(
        address_, secure_ ? ::grpc::SslCredentials(tls) : ::grpc::InsecureChannelCredentials(),
        arguments());
  }

 private:
  explicit GrpcTarget(const Connection& connection)
      : secure_(connection.endpoint.starts_with("https://")),
        proxy_(connection.proxy),
        user_agent_(connection.user_agent),
        max_reply_bytes_(static_cast<int>(
            std::min<std::size_t>(connection.max_reply_bytes, std::numeric_limits<int>::max()))) {
    const std::string host = connection.endpoint.substr(connection.endpoint.find("://") + 3);
    const bool has_port = contains(host, ":") && !host.ends_with(']');
    address_ = "dns:///" + host + (has_port ? "" : secure_ ? ":443" : ":80");
  }

  // gRPC goes round a proxy that it cannot use, and logs its URL with the password.
  Status check_proxy() {
    if (proxy_ && !proxy_->empty() && !contains(*proxy_, "://")) proxy_->insert(0, "http://");
    std::string url = proxy_.value_or("");
    for (const char* variable : {"grpc_proxy", "https_proxy", "http_proxy"}) {
      const char* value = proxy_ ? nullptr : std::getenv(variable);
      if (value == nullptr) continue;
      url = value;
      break;
    }
    const bool readable = url.starts_with("http://") &&
                          std::count(url.begin(), url.end(), '@') <= 1 &&
                          url.find_first_of(" ?#") == std::string::npos;
    if (url.empty() || readable) return {};
    return {StatusCode::Unimplemented,
            "gRPC can use only a proxy of the form http://user:password@host:port, without quotes "
            "and with any @, ? or # in the password percent-encoded."};
  }

  // gRPC knows nothing of libcurl's own roots, so it is given their file and folder by name. If
  // there are none, as on Windows, it trusts its own.
  static TrustedRoots named_roots(const Connection& connection) {
    TrustedRoots roots{connection.ca_file, connection.ca_folder, connection.roots_source,
                       connection.ca_pem};
    if (roots.source == RootsSource::Option) return roots;
    if (const std::string own = read_variable("GRPC_DEFAULT_SSL_ROOTS_FILE_PATH"); !own.empty()) {
      if (roots.source == RootsSource::System) return {own};
      roots.pem += pem_text(roots.file);
      roots.file = own;
    } else if (roots.file.empty()) {
      const BuiltInRoots built_in = built_in_roots();
      const bool has_file = are_present({.file = built_in.file});
      roots.file = has_file ? built_in.file : system_roots_file();
      if (roots.folder.empty()) roots.folder = built_in.folder;
    }
    return roots;
  }

  Status read_roots(const TrustedRoots& roots) {
    ca_file_ = roots.file;
    if (!ca_file_.empty()) {
      roots_ = pem_text(ca_file_);
      // Given no roots, gRPC would trust its own. Given broken ones, it would log all the settings
      // of the channel, a proxy's password among them.
      if (!holds_certificate(roots_)) {
        return with_code_advice(
            {StatusCode::FailedPrecondition,
             "The CA file cannot be read, or holds no PEM certificate. " + roots_advice(ca_file_)},
            "ClientOptions::ca_file outranks both.");
      }
    }
    roots_ += roots.pem;
    // gRPC takes no folder. Most of the system's folder is in its file, and is not parsed twice.
    for (const std::string& path : hashed_roots(roots.folder)) {
      const std::string pem = pem_text(path);
      if (!contains(roots_, trim(pem)) && holds_certificate(pem)) roots_ += pem;
    }
    return {};
  }

  ::grpc::ChannelArguments arguments() const {
    ::grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
    arguments.SetInt(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1);
    // With the shared pool, a new channel would inherit the backoff of one that has failed.
    arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
    // This also drops a connection whose writes go unanswered. Servers allow a ping in 5 minutes.
    constexpr std::chrono::milliseconds keepalive = std::chrono::minutes(10);
    arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, keepalive.count());
    // An error's details travel as metadata, and may pass the default of 8 KiB.
    arguments.SetInt(GRPC_ARG_MAX_METADATA_SIZE, 1 << 20);
    arguments.SetMaxReceiveMessageSize(max_reply_bytes_);
    arguments.SetUserAgentPrefix(user_agent_);
    if (proxy_ && proxy_->empty()) arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    if (proxy_ && !proxy_->empty()) arguments.SetString(GRPC_ARG_HTTP_PROXY, *proxy_);
    return arguments;
  }

  bool secure_;
  std::optional<std::string> proxy_;
  std::string user_agent_;
  int max_reply_bytes_;
  std::string address_;
  std::string ca_file_;
  std::string roots_;
};

}  // namespace devknowledge::detail
