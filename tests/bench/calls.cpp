// The cost of a call with the cache off: each workload through each client.
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/codegen/client_unary_call.h>
#include <grpcpp/impl/codegen/proto_utils.h>

#include <algorithm>
#include <chrono>
#include <coroutine>
#include <fstream>
#include <functional>
#include <future>
#include <sstream>

#include "bench.hpp"
#include "devknowledge/grpc.hpp"
#include "devknowledge_wire.pb.h"
#include "hand_written.hpp"

namespace devknowledge::bench {
namespace {

constexpr int hits = 20;

// Names to get, or a query to search for.
struct Work {
  std::vector<std::string> names;
  std::string query{};
};

using Round = std::function<void(const std::vector<Work>&)>;

// A client under test. It keeps the time of each call.
struct Subject {
  Round run;
  std::shared_ptr<std::vector<double>> micros = std::make_shared<std::vector<double>>();
  std::function<std::uint64_t()> bytes = [] { return 0; };
};

class Stopwatch {
 public:
  explicit Stopwatch(std::vector<double>& micros) : micros_(micros) {}
  ~Stopwatch() {
    micros_.push_back(std::chrono::duration<double, std::micro>(Clock().now() - start_).count());
  }

 private:
  std::vector<double>& micros_;
  Instant start_ = Clock().now();
};

template <class One>
Subject one_at_a_time(One one) {
  Subject subject;
  subject.run = [one, micros = subject.micros](const std::vector<Work>& round) {
    for (const Work& work : round) {
      const Stopwatch stopwatch(*micros);
      one(work);
    }
  };
  return subject;
}

Subject hand_written(const Servers& servers, bool parse) {
  const auto client = std::make_shared<peer::HandWritten>(servers.https, servers.ca_file.c_str(),
                                                          "test-key", parse);
  return one_at_a_time([client](const Work& work) {
    if (work.names.empty()) return static_cast<void>(client->search(work.query, hits));
    if (work.names.size() == 1) return static_cast<void>(client->get(work.names[0]));
    client->batch_get(work.names);
  });
}

// What a generated stub's blocking method does.
template <class Response, class Request>
void unary(::grpc::Channel& channel, const char* method, const Request& request) {
  const std::string path =
      std::string("/google.developers.knowledge.v1.DeveloperKnowledge/") + method;
  ::grpc::ClientContext context;
  context.AddMetadata("x-goog-api-key", "test-key");
  Response response;
  const ::grpc::Status status = ::grpc::internal::BlockingUnaryCall(
      &channel, {path.c_str(), ::grpc::internal::RpcMethod::NORMAL_RPC}, &context, request,
      &response);
  if (!status.ok()) throw std::runtime_error(status.error_message());
}

Subject bare_stub(const Servers& servers) {
  std::ostringstream roots;
  roots << std::ifstream(servers.ca_file).rdbuf();
  ::grpc::ChannelArguments arguments;
  arguments.SetMaxReceiveMessageSize(-1);
  const auto channel =
      ::grpc::CreateCustomChannel(servers.grpc.substr(servers.grpc.find("//") + 2),
                                  ::grpc::SslCredentials({roots.str(), "", ""}), arguments);
  return one_at_a_time([channel](const Work& work) {
    if (work.names.empty()) {
      wire::SearchRequest request;
      request.set_query(work.query);
      request.set_page_size(hits);
      return unary<wire::SearchReply>(*channel, "SearchDocumentChunks", request);
    }
    wire::DocumentsRequest request;
    for (const std::string& name : work.names) request.add_names(name);
    if (work.names.size() == 1) return unary<wire::Document>(*channel, "GetDocument", request);
    unary<wire::DocumentsReply>(*channel, "BatchGetDocuments", request);
  });
}

void require(const std::vector<Result<Document>>& pages) {
  for (const Result<Document>& page : pages) page.value();
}

Subject blocking(const Servers& servers, TransportFactory transport, const std::string& endpoint) {
  ClientOptions options = servers.uncached();
  options.transport = std::move(transport);
  options.endpoint = endpoint;
  const Client client(options);
  Subject subject = one_at_a_time([client](const Work& work) {
    if (work.names.empty())
      return static_cast<void>(client.search_page(SearchRequest(work.query).limit(hits)).value());
    if (work.names.size() == 1) return static_cast<void>(client.get(work.names[0]).value());
    require(client.batch_get(work.names));
  });
  subject.bytes = [client] { return client.stats().bytes_received; };
  return subject;
}

Subject futures(const Client& client) {
  return one_at_a_time([client](const Work& work) {
    if (work.names.empty())
      return static_cast<void>(
          client.search_async(SearchRequest(work.query).limit(hits)).get().value());
    if (work.names.size() == 1)
      return static_cast<void>(client.get_async(work.names[0]).get().value());
    require(client.batch_get_async(work.names).get().value());
  });
}

struct Coroutine : std::future<void> {
  struct promise_type : std::promise<void> {
    Coroutine get_return_object() { return {get_future()}; }
    static std::suspend_never initial_suspend() { return {}; }
    static std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() { set_value(); }
    void unhandled_exception() { set_exception(std::current_exception()); }
  };
};

Coroutine await_all(const Client& client, const std::vector<Work>& round,
                    std::vector<double>& micros) {
  for (const Work& work : round) {
    const Stopwatch stopwatch(micros);
    if (work.names.empty()) {
      (co_await client.search_page_async(SearchRequest(work.query).limit(hits))).value();
    } else if (work.names.size() == 1) {
      (co_await client.get_async(work.names[0])).value();
    } else {
      require((co_await client.batch_get_async(work.names)).value());
    }
  }
}

Subject coroutine(const Client& client) {
  Subject subject;
  subject.run = [client, micros = subject.micros](const std::vector<Work>& round) {
    await_all(client, round, *micros).get();
  };
  return subject;
}

std::vector<std::pair<std::string, std::vector<Work>>> workloads(const Setting& setting) {
  const std::size_t pages = setting.corpus.size();
  std::vector<Work> gets;
  std::vector<Work> batches;
  std::vector<Work> searches;
  std::vector<Work> short_searches;
  Work large;
  for (const std::string& name : setting.names(std::min<std::size_t>(pages, 1000)))
    gets.push_back({{name}});
  for (std::size_t first = 0; first < gets.size(); first += 20)
    batches.push_back({setting.names(20, first)});
  for (std::size_t i = 0; i < 20; ++i) {
    // Words from the middle of a page find whole passages; a title finds mostly headings.
    const Document& page = setting.corpus[i * pages / 20];
    const std::string_view middle = std::string_view(page.content).substr(page.content.size() / 2);
    searches.push_back({{}, "the " + detail::excerpt(middle, 200)});
    short_searches.push_back({{}, detail::excerpt(page.title, 60)});
    large.names.push_back(sized_name(1'000'000, i));
  }
  return {{"get", gets},
          {"search", searches},
          {"batch", batches},
          {"search_short", short_searches},
          {"get_400B", std::vector<Work>(100, {{sized_name(400)}})},
          {"get_1MB", {{{large.names[0]}}}},
          {"get_10MB", {{{sized_name(10'000'000)}}}},
          {"batch_20MB", {large}}};
}

void measure(benchmark::State& state, const Subject& subject, const std::vector<Work>& round) {
  subject.run(round);
  subject.micros->clear();
  const std::uint64_t before = subject.bytes();
  while (state.KeepRunningBatch(static_cast<benchmark::IterationCount>(round.size())))
    subject.run(round);
  std::vector<double>& micros = *subject.micros;
  std::sort(micros.begin(), micros.end());
  state.counters["median_us"] = micros[micros.size() / 2];
  if (const std::uint64_t bytes = subject.bytes() - before; bytes > 0) {
    state.counters["wire_bytes"] = {static_cast<double>(bytes), benchmark::Counter::kAvgIterations};
  }
}

}  // namespace

void add_call_benchmarks(const Setting& setting) {
  using S = const Servers&;
  const std::vector<std::pair<std::string, Subject (*)(S)>> subjects{
      {"floor", [](S s) { return hand_written(s, false); }},
      {"hand_written", [](S s) { return hand_written(s, true); }},
      {"rest", [](S s) { return blocking(s, rest_transport(), s.https); }},
      {"rest_future", [](S s) { return futures(Client(s.uncached())); }},
      {"rest_coroutine", [](S s) { return coroutine(Client(s.uncached())); }},
      {"mcp", [](S s) { return blocking(s, mcp_transport(), s.https); }},
      {"grpc_stub", bare_stub},
      {"grpc", [](S s) { return blocking(s, grpc_transport(), s.grpc); }}};
  for (const auto& workload : workloads(setting)) {
    const Servers& servers =
        workload.first.starts_with("search") ? setting.plain : setting.extended;
    for (const auto& subject : subjects) {
      add("call/" + workload.first + '/' + subject.first,
          [&servers, make = subject.second, round = workload.second](benchmark::State& state) {
            measure(state, make(servers), round);
          })
          ->MeasureProcessCPUTime()
          ->UseRealTime();
    }
  }
}

}  // namespace devknowledge::bench
