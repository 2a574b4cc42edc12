#include "devknowledge/names.hpp"

#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/settings.hpp"
#include "fuzz.hpp"
#include "redis/url.hpp"
#include "tool/addresses.hpp"

namespace devknowledge::fuzz {
namespace {

void check_name(std::string_view input) {
  const Result<std::string> name = document_name(input);
  if (!name) {
    REQUIRE(name.status().code() == StatusCode::InvalidArgument);
    REQUIRE(is_printable(name.status().message()) && name.status().message().size() < 1000);
    return;
  }
  constexpr std::string_view prefix = "documents/";
  REQUIRE(name->starts_with(prefix) && name->size() > prefix.size());
  REQUIRE(is_printable(*name) && *detail::count_characters(*name) <= 500);
  REQUIRE(name->size() <= prefix.size() + input.size());
  const Result<std::string> again = document_name(*name);
  REQUIRE(again && *again == *name);
}

// What is sent a credential must mean the same to libcurl when it reads our spelling of it.
void check_url(const std::string& input) {
  const Result<detail::SafeUrl> url = detail::parse_safe_url(input, "It");
  if (!url) return REQUIRE(is_printable(url.status().message()));
  REQUIRE(url->origin.starts_with("https://") || url->origin.starts_with("http://127.") ||
          url->origin.starts_with("http://localhost") || url->origin.starts_with("http://[::1]"));
  REQUIRE(url->rest.starts_with('/'));
  const Result<detail::SafeUrl> again = detail::parse_safe_url(url->origin + url->rest, "It");
  REQUIRE(again && again->origin == url->origin);
}

// A setting may hold a secret, so an error must be the same whatever the value is.
void check_setting(const std::string& input) {
  const Status placeholder = refuse_placeholder("It", input);
  REQUIRE(placeholder.ok() || placeholder.message() == refuse_placeholder("It", "$A").message());
  REQUIRE(holds_placeholder("${" + input + '}') && holds_placeholder(input + "{{A}}"));
  REQUIRE(holds_placeholder(' ' + input + '\n') == holds_placeholder(input));
  REQUIRE(looks_like_secret(' ' + input + '\n') == looks_like_secret(input));

  const Result<detail::RedisUrl> url = detail::parse_redis_url(input);
  if (!url)
    return REQUIRE(url.status().message() == detail::parse_redis_url("").status().message());
  REQUIRE(url->database >= 0 && !url->address.empty());
  REQUIRE(url->tls || (url->ca_file.empty() && url->client_certificate_file.empty()));
}

void check_list_of_names(std::string_view text) {
  for (const std::string_view address : tool::addresses_in_line(text).found) {
    REQUIRE(!address.empty() && detail::contains(text, address));
  }
  for (const std::string_view address : tool::addresses_in_sitemap(text)) {
    REQUIRE(detail::contains(text, address) && !detail::contains(address, "<"));
  }
}

}  // namespace

void check(std::string_view input) {
  check_name(input);
  check_url(std::string(input));
  check_setting(std::string(input));
  check_list_of_names(input);
  REQUIRE(is_printable(detail::excerpt(input, input.size() / 2)));
  for (const char c : detail::url_escape(input)) {
    REQUIRE(detail::is_alnum(c) || detail::contains("%-_.~", {&c, 1}));
  }
}

}  // namespace devknowledge::fuzz
