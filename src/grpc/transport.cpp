#include <grpcpp/channel.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <memory>
#include <string>
#include <utility>

#include "call_queue.hpp"
#include "channel.hpp"
#include "devknowledge/grpc.hpp"
#include "grpc_in_use.hpp"
#include "route.hpp"

namespace devknowledge::detail {
namespace {

class GrpcTransport final : public Transport {
 public:
  GrpcTransport(Runtime& runtime, const Connection& connection, GrpcTarget target)
      : runtime_(runtime),
        connection_(connection),
        target_(std::move(target)),
        service_(std::string("/google.developers.knowledge.") +
                 (connection.api_version == ApiVersion::V1 ? "v1" : "v1alpha") +
                 ".DeveloperKnowledge/") {}

  ~GrpcTransport() override {
    if (queue_) queue_->close();
  }

  Capabilities capabilities() const override { return {.name = "gRPC"}; }

  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    if (Status status = check(attempt.headers); !status.ok()) {
      return runtime_.soon([status, done = std::move(done)] { done({status}); });
    }
    connect();
    const GrpcRoute route = grpc_route(attempt.query);
    const auto call = std::make_shared<GrpcCall>();
    describe(call->context, attempt, route);
    call->done = [this, read = route.read, done = std::move(done)](GrpcCall& ended) {
      const std::size_t bytes = ended.reply.Length();
      done({ended.status.ok() ? read(ended.reply) : failure(ended.status), bytes});
    };
    ::grpc::GenericStub stub(channel_);
    return queue_->start(call, stub, service_ + route.method, route.request);
  }

 private:
  // gRPC aborts the process on any other metadata.
  static Status check(const Headers& headers) {
    for (const auto& [name, value] : headers) {
      if (std::all_of(value.begin(), value.end(), [](char c) { return c >= ' ' && c <= '~'; })) {
        continue;
      }
      return {StatusCode::InvalidArgument,
              "gRPC can send only printable ASCII as " + name + '.',
              {.origin = Origin::Connection}};
    }
    return {};
  }

  static void describe(::grpc::ClientContext& context, const Attempt& attempt,
                       const GrpcRoute& route) {
    for (const auto& [name, value] : attempt.headers) context.AddMetadata(name, value);
    if (!route.mask.empty()) context.AddMetadata("x-goog-fieldmask", route.mask);
    if (!route.routing.empty()) context.AddMetadata("x-goog-request-params", route.routing);
    if (attempt.timeout < std::chrono::years(1)) {
      using Wall = std::chrono::system_clock;
      context.set_deadline(Wall::now() + std::chrono::ceil<Wall::duration>(attempt.timeout));
    }
  }

  void connect() {
    if (!queue_) {
      queue_ = std::make_shared<CallQueue>();
      runtime_.add_source(queue_);
    }
    queue_->catch_up();
    // A channel that has failed to connect refuses calls until its own backoff ends, which may be
    // long after ours.
    if (!channel_ || channel_->GetState(false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
      channel_ = target_.open();
    }
  }

  Status failure(const ::grpc::Status& error) const {
    Status status = to_status(error);
    if (status.details().origin != Origin::Connection) return status;
    const std::string message =
        "The request to " + connection_.endpoint + " failed: " + as_sentence(status.message());
    if (status.code() != StatusCode::FailedPrecondition || status.http_status() != 0) {
      return {status.code(), message, status.details()};
    }
    return with_code_advice(
        {status.code(), message + ' ' + roots_advice(target_.ca_file()), status.details()},
        "ClientOptions::ca_file outranks both.");
  }

  Runtime& runtime_;
  const Connection connection_;
  const GrpcTarget target_;
  const std::string service_;
  std::shared_ptr<CallQueue> queue_;  // Starts gRPC, so it waits for the first call.
  std::shared_ptr<::grpc::Channel> channel_;
};

}  // namespace
}  // namespace devknowledge::detail

namespace devknowledge {

TransportFactory grpc_transport() {
  return [](Runtime& runtime, const Connection& connection) -> Result<std::unique_ptr<Transport>> {
    if (detail::GrpcInUse::by_parent_process()) {
      return Status(StatusCode::FailedPrecondition,
                    "gRPC was running at fork(), and cannot work in the child. Use REST here, or "
                    "fork before the first gRPC call.");
    }
    Result<detail::GrpcTarget> target = detail::GrpcTarget::of(connection);
    if (!target) return target.status();
    return std::make_unique<detail::GrpcTransport>(runtime, connection, std::move(*target));
  };
}

}  // namespace devknowledge
