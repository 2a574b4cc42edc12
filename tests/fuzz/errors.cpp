#include "devknowledge/detail/base/retrier.hpp"
#include "devknowledge/detail/http/error_reply.hpp"
#include "devknowledge/detail/quota/stated_limit.hpp"
#include "devknowledge/detail/request/explain.hpp"
#include "fuzz.hpp"

namespace devknowledge::fuzz {
namespace {

// A line with the status, header lines, an empty line and the body.
HttpResponse read_response(std::string_view input) {
  HttpResponse response;
  response.status = static_cast<int>(detail::parse_integer(take_line(input)).value_or(500) % 1000);
  for (std::string_view line; !(line = take_line(input)).empty();) {
    const std::size_t colon = line.find(':');
    response.headers.emplace_back(line.substr(0, colon), detail::trim(line.substr(colon + 1)));
  }
  response.body = input;
  return response;
}

class StillClock final : public Clock {
 public:
  Instant now() const override { return {}; }
  Timestamp wall_time() const override { return Timestamp(std::chrono::seconds(1'790'000'020)); }
};

// What a program with an HTTP client of its own gets for the same reply.
void check_status_from_http(const HttpResponse& response) {
  const Status status = status_from_http(response.status, response.headers, response.body);
  if (status.ok()) return REQUIRE(response.status / 100 == 2);
  REQUIRE(!status.message().empty() && is_printable(status.message()));
  REQUIRE(status.http_status() == response.status);
  REQUIRE(status.retry_after().value_or(Duration::zero()) >= Duration::zero());
}

}  // namespace

void check(std::string_view input) {
  const StillClock clock;
  const HttpResponse response = read_response(input);
  const std::string secret = "SECRET+key";
  const Query query = SearchQuery{"words"};
  const Status status = detail::explain(detail::read_http_error(response, clock.wall_time()),
                                        {query, secret, "a test", clock.wall_time()});
  const auto check_text = [&secret](const std::string& text) {
    REQUIRE(is_printable(text) && text.size() < 2000 && !detail::contains(text, secret));
  };
  StatusDetails details = status.details();
  detail::for_each_text(details, check_text);
  check_text(status.message());
  REQUIRE(!status.ok() && !status.message().empty() && status.http_status() == response.status);
  REQUIRE(status.retry_after().value_or(Duration::zero()) >= Duration::zero());
  REQUIRE(status.code() != StatusCode::NotFound || status.details().origin == Origin::Service);
  REQUIRE(detail::stated_limit(status).period.value_or(Duration::zero()) >= Duration::zero());
  check_status_from_http(response);

  // No reply can make the default policy wait for long, or not at all.
  const RetryPolicy policy = ExponentialBackoff();
  detail::Retrier retrier(policy, clock, std::chrono::seconds(30), false);
  if (const std::optional<Duration> wait = retrier.failed({status, {}, {}, 0.5}, detail::never)) {
    REQUIRE(classify(status) != Retry::No);
    REQUIRE(*wait >= std::chrono::seconds(1) &&
            *wait <= ExponentialBackoff().max_hint + std::chrono::seconds(1));
  }
}

}  // namespace devknowledge::fuzz
