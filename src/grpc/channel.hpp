#pragma once

#include <grpcpp/create_channel.h>
#include <grpcpp/security/credentials.h>
#include <grpcpp/support/channel_arguments.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <sstream>
#include <string>

#include "devknowledge/transport.hpp"

namespace devknowledge::detail {

/// A Connection in gRPC's terms. Only open() touches gRPC.
class GrpcTarget {
 public:
  static Result<GrpcTarget> of(const Connection& connection) {
    GrpcTarget target(connection);
    // A proxy could read the credential in a plain request, and is not on our loopback.
    if (!target.secure_) return target.proxy_ = "", target;
    if (target.proxy_ && !target.proxy_->empty()) {
      if (!contains(*target.proxy_, "://")) target.proxy_->insert(0, "http://");
      // gRPC would go round any other kind in silence.
      if (!target.proxy_->starts_with("http://")) {
        return Status(StatusCode::Unimplemented, "gRPC can use only an http:// proxy.");
      }
    }
    if (connection.ca_file.empty()) return target;
    std::ostringstream roots;
    roots << std::ifstream(connection.ca_file, std::ios::binary).rdbuf();
    target.roots_ = roots.str();
    // Given no roots, gRPC would trust its own.
    if (contains(target.roots_, "-----BEGIN ")) return target;
    return Status(StatusCode::FailedPrecondition,
                  "The CA file " + connection.ca_file +
                      " cannot be read, or holds no PEM certificate. ClientOptions::ca_file or "
                      "SSL_CERT_FILE names another.");
  }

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
  std::string roots_;
};

}  // namespace devknowledge::detail
