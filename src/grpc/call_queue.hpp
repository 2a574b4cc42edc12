#pragma once

#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>
#include <grpcpp/generic/generic_stub.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "devknowledge/runtime.hpp"
#include "grpc_in_use.hpp"

namespace devknowledge::detail {

/// One unary call, in bytes.
struct GrpcCall {
  ::grpc::ClientContext context;
  ::grpc::ByteBuffer reply;
  ::grpc::Status status;
  std::function<void(GrpcCall&)> done;  ///< Empty once it has run, or the call is cancelled.
  std::unique_ptr<::grpc::ClientAsyncResponseReader<::grpc::ByteBuffer>> reader;
};

/// gRPC's completion queue as a source for the event loop. gRPC reads its sockets on the thread
/// that waits in the queue, so a call runs on one thread from start to end.
class CallQueue final : public EventSource {
 public:
  /// Destroying the result cancels the call.
  Pending start(const std::shared_ptr<GrpcCall>& call, ::grpc::GenericStub& stub,
                const std::string& method, const std::string& request) {
    const ::grpc::Slice bytes(request);
    call->reader =
        stub.PrepareUnaryCall(&call->context, method, ::grpc::ByteBuffer(&bytes, 1), &queue_);
    calls_.emplace(call.get(), call);
    call->reader->StartCall();
    call->reader->Finish(&call->reply, &call->status, call.get());
    return std::make_unique<Ticket>(call);
  }

  /// Nobody reads an idle connection. This lets gRPC see that the server has closed one, before a
  /// call is sent down it.
  void catch_up() {
    constexpr std::chrono::milliseconds too_short_to_matter(1);
    if (busy() || Steady::now() - last_poll_ < too_short_to_matter) return;
    // A poll handles one socket's event, and another socket may come first.
    for (int i = 0; i < 4; ++i) poll({});
  }

  bool busy() const override { return !calls_.empty(); }

  void poll(Duration timeout) override {
    if (closed_) return;
    void* tag = nullptr;
    bool ok = false;
    const auto outcome = queue_.AsyncNext(&tag, &ok, deadline_in(timeout));
    last_poll_ = Steady::now();
    if (outcome != ::grpc::CompletionQueue::GOT_EVENT) return;
    if (tag == &alarm_) {
      const std::lock_guard lock(mutex_);
      alarm_.reset();
      return;
    }
    const std::shared_ptr<GrpcCall> call = std::move(calls_.extract(tag).mapped());
    if (call->done) std::exchange(call->done, nullptr)(*call);
  }

  void wake() override {
    const std::lock_guard lock(mutex_);
    if (!closed_ && !alarm_) alarm_.emplace().Set(&queue_, deadline_in({}), &alarm_);
  }

  /// Every call must have been cancelled, so that the queue drains at once.
  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    queue_.Shutdown();
    void* tag = nullptr;
    bool ok = false;
    while (queue_.Next(&tag, &ok)) calls_.erase(tag);
  }

 private:
  using Steady = std::chrono::steady_clock;

  struct Ticket final : Operation {
    explicit Ticket(std::weak_ptr<GrpcCall> started) : call(std::move(started)) {}
    ~Ticket() override {
      const std::shared_ptr<GrpcCall> running = call.lock();
      if (!running || !running->done) return;
      running->done = nullptr;
      running->context.TryCancel();
    }
    std::weak_ptr<GrpcCall> call;
  };

  static gpr_timespec deadline_in(Duration time) {
    if (time <= Duration::zero()) return gpr_inf_past(GPR_CLOCK_MONOTONIC);
    return gpr_time_from_nanos(std::min<Duration>(time, std::chrono::hours(1)).count(),
                               GPR_TIMESPAN);
  }

  GrpcInUse in_use_;
  ::grpc::CompletionQueue queue_;
  std::unordered_map<void*, std::shared_ptr<GrpcCall>> calls_;  // Until the queue gives them back.
  Steady::time_point last_poll_{};

  std::mutex mutex_;  // For what wake() uses.
  std::optional<::grpc::Alarm> alarm_;
  bool closed_ = false;
};

}  // namespace devknowledge::detail
