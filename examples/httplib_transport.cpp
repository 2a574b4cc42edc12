// A Transport on another HTTP library. It only carries attempts: the client above it still batches,
// paces, retries and caches. cpp-httplib blocks, so its requests take turns on one thread.

#include <httplib.h>

#include <atomic>
#include <devknowledge/devknowledge.hpp>
#include <iostream>
#include <nlohmann/json.hpp>

namespace dk = devknowledge;

httplib::Request request_for(const dk::Query& query) {
  httplib::Request request;
  request.method = "GET";
  httplib::Params parameters;
  if (const auto* documents = std::get_if<dk::DocumentsQuery>(&query)) {
    for (const std::string& name : documents->names) parameters.emplace("names", name);
    request.path = httplib::append_query_params("/documents:batchGet", parameters);
  } else if (const auto* search = std::get_if<dk::SearchQuery>(&query)) {
    parameters = {{"query", search->text},
                  {"pageSize", std::to_string(search->page_size)},
                  {"pageToken", search->page_token}};
    request.path = httplib::append_query_params("/documents:searchDocumentChunks", parameters);
  } else {
    request.method = "POST";
    request.path = ":answerQuery";
    request.body = nlohmann::json{{"query", std::get<dk::AnswerQuery>(query).text}}.dump();
    request.set_header("Content-Type", "application/json");
  }
  return request;
}

// Throws if the body is not what the query asks for.
dk::Reply read_reply(const dk::Query& query, const std::string& body) {
  if (std::holds_alternative<dk::SearchQuery>(query)) {
    return dk::from_json<dk::SearchPage>(body).value();
  }
  const nlohmann::json json = nlohmann::json::parse(body);
  if (std::holds_alternative<dk::AnswerQuery>(query)) {
    return dk::from_json<dk::Answer>(json.at("answer").dump()).value();
  }
  std::vector<dk::Document> documents;
  for (const nlohmann::json& document : json.at("documents")) {
    documents.push_back(dk::from_json<dk::Document>(document.dump()).value());
  }
  return documents;
}

dk::Status status_of(httplib::Error error) {
  const bool untrusted = error == httplib::Error::SSLServerVerification;
  const bool unsent = untrusted || error == httplib::Error::Connection;
  return {untrusted ? dk::StatusCode::FailedPrecondition : dk::StatusCode::Unavailable,
          httplib::to_string(error),
          {.origin = unsent ? dk::Origin::Connection : dk::Origin::Network}};
}

dk::Outcome outcome_of(const dk::Query& query, const httplib::Result& response) {
  if (!response) return {status_of(response.error())};
  const dk::Headers headers(response->headers.begin(), response->headers.end());
  const dk::Status status = dk::status_from_http(response->status, headers, response->body);
  if (!status.ok()) return {status};
  try {
    return {read_reply(query, response->body), response->body.size()};
  } catch (const std::exception& error) {
    return {dk::Status(dk::StatusCode::Internal, error.what(), {.origin = dk::Origin::Reply})};
  }
}

// It leaves out the Connection's proxy, user agent and limit on a reply's size.
class HttplibTransport final : public dk::Transport {
 public:
  HttplibTransport(dk::Runtime& runtime, const dk::Connection& connection)
      : runtime_(runtime),
        version_(connection.api_version == dk::ApiVersion::V1 ? "/v1" : "/v1alpha"),
        http_(connection.endpoint) {
    http_.set_keep_alive(true);
#ifdef CPPHTTPLIB_OPENSSL_SUPPORT
    http_.set_ca_cert_path(connection.ca_file, connection.ca_folder);
#endif
  }

  ~HttplibTransport() override {
    http_.stop();
    thread_.shutdown();
  }

  dk::Capabilities capabilities() const override {
    return {
        .name = "httplib", .filters = false, .views = false, .masks = false, .names_in_url = true};
  }

  dk::Pending send(const dk::Attempt& attempt, std::function<void(dk::Outcome)> done) override {
    httplib::Request request = request_for(attempt.query);
    request.path = version_ + request.path;
    request.headers.insert(attempt.headers.begin(), attempt.headers.end());
    auto exchange = std::make_unique<Exchange>();
    exchange->hold = runtime_.hold();
    thread_.enqueue([this, request, done, query = attempt.query, timeout = attempt.timeout,
                     wanted = exchange->wanted] {
      if (!*wanted) return;
      http_.set_connection_timeout(timeout);
      http_.set_read_timeout(timeout);
      runtime_.post([wanted, done, outcome = outcome_of(query, http_.send(request))] {
        if (*wanted) done(outcome);
      });
    });
    return exchange;
  }

 private:
  // The client destroys this to cancel the attempt, and must then hear no more of it.
  struct Exchange final : dk::Operation {
    ~Exchange() override { *wanted = false; }
    std::shared_ptr<std::atomic<bool>> wanted = std::make_shared<std::atomic<bool>>(true);
    dk::Pending hold;
  };

  dk::Runtime& runtime_;
  std::string version_;
  httplib::Client http_;
  httplib::ThreadPool thread_{1};
};

dk::Result<std::unique_ptr<dk::Transport>> httplib_transport(dk::Runtime& runtime,
                                                             const dk::Connection& connection) {
  return std::make_unique<HttplibTransport>(runtime, connection);
}

// Prints the title of each page that is named, then a search's best hit and an answer.
int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  const dk::Client client({.transport = httplib_transport});
  for (const auto& page : client.batch_get(std::vector<std::string>(argv + 1, argv + argc))) {
    std::cout << page.transform(&dk::Document::title) << '\n';
  }
  for (const auto& hit : client.search(dk::SearchRequest("create a bucket").limit(1))) {
    std::cout << hit.transform(&dk::DocumentChunk::parent) << '\n';
  }
  std::cout << client.answer("How do I create a bucket?").transform(&dk::Answer::text) << '\n';
}
