#include <utility>

#include "devknowledge/testing/fake_service.hpp"

namespace devknowledge::testing {
namespace {

// Answers at once with one HTTP reply, so that the real REST transport can be the one to read it.
class CannedRuntime final : public Runtime {
 public:
  CannedRuntime(Clock& clock, HttpResponse response)
      : clock_(clock), response_(std::move(response)) {
    for (auto& [name, value] : response_.headers) name = detail::lower(name);
    response_.wire_bytes = response_.body.size();
  }

  Outcome read(const Attempt& attempt) {
    Outcome result{Status()};
    const std::unique_ptr<Transport> rest = rest_transport()(*this, {}).value();
    const Pending finished =
        rest->send(attempt, [&result](Outcome outcome) { result = std::move(outcome); });
    return result;
  }

  Clock& clock() override { return clock_; }
  void post(std::function<void()> /*task*/) override {}
  Pending at(Instant /*when*/, std::function<void()> /*task*/) override { return {}; }
  Pending hold() override { return {}; }
  void add_source(std::shared_ptr<EventSource> /*source*/) override {}
  Pending fetch(HttpRequest /*request*/, Done<HttpResponse> done) override {
    done(std::move(response_));
    return {};
  }

 private:
  Clock& clock_;
  HttpResponse response_;
};

class FakeTransport final : public Transport {
 public:
  FakeTransport(const FakeService& service, Runtime& runtime)
      : service_(service), runtime_(runtime) {}

  Capabilities capabilities() const override { return {.name = "fake"}; }

  Pending send(const Attempt& attempt, std::function<void(Outcome)> done) override {
    Served served = service_.serve(attempt.query, attempt.headers);
    if (served.fault.kind == Fault::Kind::Stall) return std::make_unique<Operation>();
    const Instant due = detail::after(runtime_.clock().now(), served.delay);
    return runtime_.at(due, [outcome = outcome_of(std::move(served), attempt),
                             done = std::move(done)]() mutable { done(std::move(outcome)); });
  }

 private:
  Outcome outcome_of(Served served, const Attempt& attempt) const {
    if (served.fault.kind == Fault::Kind::Raw) {
      return CannedRuntime(runtime_.clock(), std::move(served.fault.response)).read(attempt);
    }
    if (served.fault.kind == Fault::Kind::Drop || served.fault.kind == Fault::Kind::CutOff) {
      return {Status(StatusCode::Unavailable, "The connection closed before the reply was whole.",
                     {.origin = Origin::Network})};
    }
    if (!served.reply) return {served.reply.status()};
    const std::size_t bytes =
        std::visit([](const auto& reply) { return detail::heap_size(reply); }, *served.reply);
    return {std::move(served.reply), bytes};
  }

  FakeService service_;
  Runtime& runtime_;
};

}  // namespace

TransportFactory FakeService::transport() const {
  return [service = *this](Runtime& runtime, const Connection& /*connection*/) {
    return Result<std::unique_ptr<Transport>>(std::make_unique<FakeTransport>(service, runtime));
  };
}

}  // namespace devknowledge::testing
