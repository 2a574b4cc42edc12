#include "devknowledge/testing/fake_service.hpp"

#include <deque>
#include <mutex>
#include <utility>

#include "corpus.hpp"
#include "devknowledge/classifier.hpp"
#include "devknowledge/names.hpp"
#include "library.hpp"
#include "quota_meter.hpp"

namespace devknowledge::testing {
namespace {

struct ScriptedFault {
  Fault fault;
  std::size_t times_left;
};

Result<Payer> authenticate(const ServiceOptions& options, const Query& query,
                           const Headers& headers) {
  for (const auto& [name, value] : headers) {
    if (name == "x-goog-api-key") {
      if (options.api_key.empty() || value == options.api_key) return Payer::Project;
      return service_error(StatusCode::InvalidArgument, "The API key is not valid.",
                           {.reason = "API_KEY_INVALID",
                            .domain = "googleapis.com",
                            .metadata = {{"service", service_host}}});
    }
    if (name == "authorization") {
      if (options.token.empty() || value == "Bearer " + options.token) return Payer::Project;
      return service_error(StatusCode::Unauthenticated, "The access token is not valid.");
    }
  }
  if (!std::holds_alternative<AnswerQuery>(query)) return Payer::Address;
  return service_error(StatusCode::Unauthenticated, "The request has no credential.",
                       {.reason = "CREDENTIALS_MISSING", .domain = "googleapis.com"});
}

Status ending_of(const Served& served) {
  const HttpResponse& raw = served.fault.response;
  switch (served.fault.kind) {
    case Fault::Kind::Stall:
      return {StatusCode::DeadlineExceeded, "No reply was sent."};
    case Fault::Kind::Drop:
    case Fault::Kind::CutOff:
      return {StatusCode::Unavailable, "The connection was closed."};
    case Fault::Kind::Raw:
      if (raw.status / 100 == 2) return {};
      return status_from_http(raw.status, raw.headers, raw.body);
    default:
      return served.reply.status();
  }
}

}  // namespace

struct FakeService::State {
  explicit State(ServiceOptions given) : options(std::move(given)), library(options.name_missing) {
    if (!options.clock) options.clock = std::make_shared<Clock>();
    if (options.quota) meter.emplace(*options.quota, options.anonymous_quota);
  }

  Fault next_fault(const Query& query) {
    if (down) return {};
    if (faults.empty()) {
      const auto running_hook = hook;  // Kept alive, because it may replace itself.
      return running_hook ? (*running_hook)(query) : Fault();
    }
    ScriptedFault& next = faults.front();
    Fault fault = next.fault;
    --next.times_left;
    if (next.times_left == 0) faults.pop_front();
    return fault;
  }

  Result<Reply> reply_to(const Query& query, const Headers& headers, const Fault& fault) {
    if (down) return service_error(StatusCode::Unavailable, "The service is down.");
    const Result<Payer> payer = authenticate(options, query, headers);
    Status status = payer.status();
    if (status.ok() && meter) status = meter->charge(query, *payer, *options.clock);
    if (fault.kind == Fault::Kind::Error) {
      return service_error(fault.status.code(), fault.status.message(), fault.status.details());
    }
    if (!status.ok()) return status;
    return std::visit([this](const auto& typed) { return library.run(typed); }, query);
  }

  ServiceOptions options;
  std::recursive_mutex mutex;  // Recursive for the hook's sake.
  Library library;
  std::optional<QuotaMeter> meter;
  std::deque<ScriptedFault> faults;
  std::shared_ptr<std::function<Fault(const Query&)>> hook;
  std::vector<LoggedRequest> log;
  bool down = false;
};

FakeService::FakeService() : FakeService(ServiceOptions()) {}

FakeService::FakeService(ServiceOptions options)
    : state_(std::make_shared<State>(std::move(options))) {
  if (!state_->options.built_in_corpus) return;
  for (Document& document : built_in_documents()) add(std::move(document));
}

const ServiceOptions& FakeService::options() const { return state_->options; }

ClientOptions FakeService::client_options() const {
  const std::string& key = options().api_key;
  return {.credentials = Credentials::api_key(key.empty() ? "any-key" : key),
          .endpoint = "http://127.0.0.1:1",
          .transport = transport(),
          .proxy = "",
          .quota = options().quota,
          .clock = options().clock};
}

std::string FakeService::add(Document document) const {
  std::string name = document_name(document.name.empty() ? document.uri : document.name).value();
  document.name = name;
  const std::lock_guard lock(state_->mutex);
  state_->library.add(std::move(document), options().clock->wall_time());
  return name;
}

std::string FakeService::add(std::string_view name, std::string content) const {
  return add(Document{.name = std::string(name), .content = std::move(content)});
}

bool FakeService::remove(std::string_view name) const {
  const Result<std::string> resource = document_name(name);
  const std::lock_guard lock(state_->mutex);
  return resource && state_->library.remove(*resource);
}

Result<std::size_t> FakeService::load(const std::string& path) const {
  Result<std::vector<Document>> documents = read_documents(path);
  if (!documents) return documents.status();
  for (Document& document : *documents) add(std::move(document));
  return documents->size();
}

std::vector<std::string> FakeService::names() const {
  const std::lock_guard lock(state_->mutex);
  std::vector<std::string> names;
  for (const auto& [name, document] : state_->library.corpus()) names.push_back(name);
  return names;
}

void FakeService::script(const Fault& fault, std::size_t times) const {
  const std::lock_guard lock(state_->mutex);
  if (times > 0) state_->faults.push_back({fault, times});
}

void FakeService::on_request(std::function<Fault(const Query&)> hook) const {
  const std::lock_guard lock(state_->mutex);
  state_->hook = hook ? std::make_shared<decltype(hook)>(std::move(hook)) : nullptr;
}

void FakeService::set_down(bool down) const {
  const std::lock_guard lock(state_->mutex);
  state_->down = down;
}

std::vector<LoggedRequest> FakeService::requests() const {
  const std::lock_guard lock(state_->mutex);
  return state_->log;
}

void FakeService::clear_requests() const {
  const std::lock_guard lock(state_->mutex);
  state_->log.clear();
}

Served FakeService::serve(const Query& query, const Headers& headers) const {
  const std::lock_guard lock(state_->mutex);
  const Clock& clock = *options().clock;
  const Instant arrival = clock.now();
  Fault fault = state_->next_fault(query);
  const Duration delay = detail::after(Instant(options().latency), fault.wait).time_since_epoch();
  Served served{state_->reply_to(query, headers, fault), delay, std::move(fault)};
  if (options().keep_log) {
    state_->log.push_back({query, headers, arrival, ending_of(served)});
  }
  return served;
}

}  // namespace devknowledge::testing
