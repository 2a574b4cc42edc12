#include <opentelemetry/context/runtime_context.h>

#include <array>
#include <chrono>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/classifier.hpp"
#include "devknowledge/otel.hpp"
#include "scope.hpp"

namespace devknowledge::otel {
namespace {

namespace api = opentelemetry;
using Texts = std::map<std::string, std::string>;
// A text here is a view, of one that must last until the attributes are recorded.
using Attributes = std::map<std::string, api::common::AttributeValue>;

// What a call's events share.
struct Traced {
  api::nostd::shared_ptr<api::trace::Span> span;
  std::string operation;
};

Traced& traced(const ObservedCall& call) { return *static_cast<Traced*>(call.state.get()); }

struct Method {
  std::string operation;
  std::string rpc;
  std::string text{};
};

Method method_of(const DocumentsQuery& query) {
  if (query.names.size() == 1) return {"get", "GetDocument", query.names.front()};
  return {"batch_get", "BatchGetDocuments"};
}
Method method_of(const SearchQuery& query) {
  return {"search", "SearchDocumentChunks", query.text};
}
Method method_of(const AnswerQuery& query) { return {"answer", "AnswerQuery", query.text}; }
Method method_of(const ToolListQuery& /*query*/) { return {"list_tools", "tools/list"}; }
Method method_of(const ToolQuery& query) { return {"call_tool", "tools/call", query.name}; }

Method method_in(const Query& query) {
  return std::visit([](const auto& each) { return method_of(each); }, query);
}

Texts rpc_attributes(const AttemptEvent& event) {
  const std::string rpc = method_in(event.query).rpc;
  const bool is_mcp = event.transport == "MCP";
  const std::string mcp_method = rpc == "tools/list" ? rpc : "tools/call";
  return {{"rpc.system.name", is_mcp                      ? "jsonrpc"
                              : event.transport == "gRPC" ? "grpc"
                                                          : "http"},
          {"rpc.method",
           is_mcp ? mcp_method : "google.developers.knowledge.v1.DeveloperKnowledge/" + rpc},
          {"rpc.status_code", std::string(to_string(event.status.code()))}};
}

void add_error_type(Texts& attributes, const Status& status) {
  if (!status.ok()) attributes["error.type"] = to_string(status.code());
}

struct Server {
  /// `endpoint` is a scheme, a host and perhaps a port.
  explicit Server(std::string_view endpoint) : port(endpoint.starts_with("https") ? 443 : 80) {
    address = endpoint.substr(endpoint.find("//") + 2);
    const std::size_t colon = address.rfind(':');
    if (colon != address.npos && !address.ends_with(']')) {
      port = std::stoi(address.substr(colon + 1));
      address.resize(colon);
    }
    if (address.starts_with('[')) address = address.substr(1, address.size() - 2);
  }

  std::string address;
  int port;
};

double in_seconds(Duration time) { return std::chrono::duration<double>(time).count(); }

class OtelObserver final : public Observer {
 public:
  explicit OtelObserver(Options options) : options_(options) {}

  std::shared_ptr<void> capture_context() override {
    return std::make_shared<api::trace::SpanContext>(
        api::trace::Tracer::GetCurrentSpan()->GetContext());
  }

  void on_call_start(const CallStartEvent& event) override {
    const Method method = method_in(event.query);
    const auto span =
        tracer_->StartSpan("devknowledge." + method.operation,
                           under(*static_cast<api::trace::SpanContext*>(event.context.get())));
    if (options_.record_text && !method.text.empty()) {
      span->SetAttribute("devknowledge.query.text", method.text);
    }
    event.call.state = std::make_shared<Traced>(Traced{span, method.operation});
  }

  void on_call_end(const CallEndEvent& event) override {
    constexpr std::array outcomes{"miss", "partial", "hit", "stale"};
    const Traced& call = traced(event.call);
    Texts attributes{
        {"devknowledge.operation.name", call.operation},
        {"devknowledge.cache.outcome", outcomes.at(static_cast<std::size_t>(event.cache))}};
    add_error_type(attributes, event.status);
    for (const auto& [name, value] : attributes) call.span->SetAttribute(name, value);
    end(*call.span, event.status);
    call_duration_->Record(in_seconds(event.elapsed), attributes, api::context::Context());
    if (event.cache_hits > 0) cache_hits_->Add(event.cache_hits);
  }

  // A span's links must be known at its start, and a call may join a request that is under way. So
  // the span is made afterwards, and dated back.
  void on_attempt(const AttemptEvent& event) override {
    std::vector<std::pair<api::trace::SpanContext, Texts>> links;
    links.reserve(event.calls.size());
    for (const ObservedCall& call : event.calls) {
      links.emplace_back(traced(call).span->GetContext(), Texts());
    }
    api::trace::StartSpanOptions start =
        under(links.empty() ? api::trace::SpanContext::GetInvalid() : links.front().first);
    start.kind = api::trace::SpanKind::kClient;
    start.start_system_time = std::chrono::system_clock::now() -
                              std::chrono::duration_cast<std::chrono::microseconds>(event.elapsed);
    start.start_steady_time = std::chrono::steady_clock::now() - event.elapsed;

    const Server server(event.endpoint);
    Texts texts = rpc_attributes(event);
    texts["server.address"] = server.address;
    add_error_type(texts, event.status);
    Attributes attributes{{"server.port", server.port}};
    for (const auto& [name, text] : texts) attributes[name] = api::nostd::string_view(text);
    const auto span = tracer_->StartSpan(texts["rpc.method"], attributes, links, start);
    span->SetAttribute("devknowledge.attempt.number", event.attempt);
    end(*span, event.status);
    attempt_duration_->Record(in_seconds(event.elapsed), attributes, api::context::Context());
    const Cause cause = cause_of(event.status);
    if (cause == Cause::RateLimit || cause == Cause::DailyQuota) refusals_->Add(1);
  }

 private:
  // Without a valid parent the SDK would take the current span of whichever thread runs the loop.
  static api::trace::StartSpanOptions under(const api::trace::SpanContext& parent) {
    api::trace::StartSpanOptions start;
    if (parent.IsValid()) {
      start.parent = parent;
    } else {
      start.parent = api::context::Context(api::trace::kIsRootSpanKey, true);
    }
    return start;
  }

  void end(api::trace::Span& span, const Status& status) const {
    if (!status.ok()) {
      span.SetStatus(api::trace::StatusCode::kError, options_.record_text ? status.message() : "");
    }
    span.End();
  }

  template <class T>
  using Owned = api::nostd::unique_ptr<T>;

  Options options_;
  api::nostd::shared_ptr<api::trace::Tracer> tracer_ = own_tracer();
  Owned<api::metrics::Histogram<double>> call_duration_ = own_meter()->CreateDoubleHistogram(
      "devknowledge.client.operation.duration", "A whole call, with its waits and retries.", "s");
  Owned<api::metrics::Histogram<double>> attempt_duration_ =
      own_meter()->CreateDoubleHistogram("rpc.client.call.duration", "One attempt.", "s");
  Owned<api::metrics::Counter<std::uint64_t>> cache_hits_ = own_meter()->CreateUInt64Counter(
      "devknowledge.client.cache.hits", "Results that came from the cache.", "{result}");
  Owned<api::metrics::Counter<std::uint64_t>> refusals_ = own_meter()->CreateUInt64Counter(
      "devknowledge.client.refusals", "Attempts that the service refused for quota.", "{request}");
};

}  // namespace

std::shared_ptr<Observer> make_observer(Options options) {
  return std::make_shared<OtelObserver>(options);
}

}  // namespace devknowledge::otel
