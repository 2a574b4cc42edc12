#include <algorithm>

#include "devknowledge/classifier.hpp"
#include "devknowledge/detail/json/codec.hpp"
#include "devknowledge/utf8.hpp"
#include "errors.hpp"
#include "http_front.hpp"

namespace devknowledge::testing {
namespace {

using detail::Json;

enum class Method { Get, BatchGet, Search, Answer };

// Google's front end leaves an escaped slash in a path as it is.
std::string unescape_path(std::string_view path) {
  std::string guarded;
  for (std::size_t i = 0; i < path.size(); ++i) {
    guarded += path[i];
    if (detail::lower(path.substr(i, 3)) == "%2f") guarded += "25";
  }
  return percent_decoded(guarded);
}

// Keeps order and repeats. Names lose a leading '$', and are in snake_case.
Headers parse_form(std::string form) {
  std::replace(form.begin(), form.end(), '+', ' ');
  Headers pairs;
  for (std::size_t start = 0, end = 0; start < form.size(); start = end + 1) {
    end = std::min(form.find('&', start), form.size());
    const std::string pair = form.substr(start, end - start);
    const std::size_t equals = pair.find('=');
    std::string name = detail::snake_case(percent_decoded(pair.substr(0, equals)));
    if (name.starts_with('$')) name.erase(0, 1);
    const std::string value = equals == pair.npos ? "" : percent_decoded(pair.substr(equals + 1));
    if (!name.empty()) pairs.emplace_back(name, value);
  }
  return pairs;
}

std::optional<Method> method_of(const std::string& verb, std::string_view path) {
  if (verb == "POST" && path == ":answerQuery") return Method::Answer;
  if (verb != "GET") return std::nullopt;
  if (path == "/documents:batchGet") return Method::BatchGet;
  if (path == "/documents:searchDocumentChunks") return Method::Search;
  // A colon that is not escaped starts a custom method.
  if (path.starts_with("/documents/") && !detail::contains(path.substr(path.rfind('/')), ":")) {
    return Method::Get;
  }
  return std::nullopt;
}

bool takes(Method method, const std::string& name) {
  using detail::is_one_of;
  if (is_one_of(name, {"key", "fields", "pretty_print", "alt", "user_project", "quota_user",
                       ".xgafv", "output_defaults"})) {
    return true;
  }
  if (method == Method::Search) {
    return is_one_of(name, {"query", "filter", "page_size", "page_token"});
  }
  if (method == Method::BatchGet) return is_one_of(name, {"view", "names"});
  return method == Method::Get && name == "view";
}

template <class Mask>
Result<Query> with_mask(auto query, const Result<Mask>& mask) {
  if (!mask) return bad_field("fields", mask.status().message());
  query.fields = *mask;
  return query;
}

Result<DocumentMask> batch_mask(const std::string& text) {
  const Result<std::uint32_t> bits =
      detail::MaskParser::parse(detail::mask_tree_inside<Document>("documents"), text);
  if (!bits) return bits.status();
  return detail::MaskBits::to_mask<Document>(*bits);
}

Result<DocumentView> view_of(const std::string& text) {
  for (std::size_t i = 0; i < detail::view_names.size(); ++i) {
    if (text.empty() || text == detail::view_names[i] || text == std::to_string(i)) {
      return static_cast<DocumentView>(i);
    }
  }
  return bad_field("view", "There is no view \"" + detail::excerpt(text) + "\".");
}

Result<Query> documents_query(Method method, std::string_view path, const Headers& form,
                              const std::string& mask) {
  const Result<DocumentView> view = view_of(value_of(form, "view"));
  if (!view) return view.status();
  DocumentsQuery query{.view = *view};
  if (method == Method::Get) query.names.push_back(unescape_path(path.substr(1)));
  for (const auto& [name, value] : form) {
    if (name == "names") query.names.push_back(value);
  }
  return with_mask(query, method == Method::Get ? DocumentMask::parse(mask) : batch_mask(mask));
}

Result<Query> search_query(const Headers& form, const std::string& mask) {
  const std::string size_text = value_of(form, "page_size");
  const std::optional<std::int64_t> size = size_text.empty() ? 0 : detail::parse_integer(size_text);
  if (!size || *size != static_cast<int>(*size)) {
    return bad_field("page_size", "The page size is not a 32-bit integer.");
  }
  return with_mask(SearchQuery{value_of(form, "query"), value_of(form, "filter"),
                               static_cast<int>(*size), value_of(form, "page_token")},
                   SearchMask::parse(mask));
}

Result<Query> answer_query(const std::string& text, const std::string& mask) {
  const Result<Json> body = detail::parse_json(text);
  if (!body) return service_error(StatusCode::InvalidArgument, "The body is not JSON.");
  for (const auto& [name, value] : body->members()) {
    if ((name != "query" && name != "filter") || !(value.as<std::string>() || value.is_null())) {
      return bad_field(name, "The body has no text field \"" + detail::excerpt(name) + "\".");
    }
  }
  return with_mask(AnswerQuery{(*body)["query"].text(), (*body)["filter"].text()},
                   AnswerMask::parse(mask));
}

Result<Query> query_of(Method method, std::string_view path, const Headers& form,
                       const WireRequest& request) {
  for (const auto& [name, value] : form) {
    if (takes(method, name)) continue;
    return bad_field(name, "There is no parameter \"" + detail::excerpt(name) + "\".");
  }
  std::string mask = value_of(form, "fields");
  if (mask.empty()) mask = value_of(request.headers, "x-goog-fieldmask");
  if (method == Method::Search) return search_query(form, mask);
  if (method == Method::Answer) return answer_query(request.body, mask);
  return documents_query(method, path, form, mask);
}

Json body_of(Method method, const Reply& reply) {
  if (method == Method::Search) return detail::encode(std::get<SearchPage>(reply));
  if (method == Method::Get) return detail::encode(std::get<std::vector<Document>>(reply).front());
  Json::Object body;
  if (method == Method::Answer) {
    body.push_back({"answer", detail::encode(std::get<Answer>(reply))});
  } else {
    body.push_back({"documents", detail::encode(std::get<std::vector<Document>>(reply))});
  }
  return body;
}

}  // namespace

WireReply serve_rest(const FakeService& service, const WireRequest& request) {
  std::string_view path = request.path();
  std::string form_text = request.target.substr(std::min(path.size() + 1, request.target.size()));
  std::string verb = request.method;
  if (verb == "POST" && value_of(request.headers, "x-http-method-override") == "GET") {
    verb = "GET";
    form_text += '&' + request.body;
  }
  const std::string_view version = path.starts_with("/v1alpha") ? "/v1alpha" : "/v1";
  const bool versioned = path.starts_with(version);
  if (versioned) path.remove_prefix(version.size());
  const std::optional<Method> method = method_of(verb, path);
  if (!versioned || !method) return {html_response(404, "Not Found")};

  const Headers form = parse_form(std::move(form_text));
  const Result<Query> query = query_of(*method, path, form, request);
  if (!query) return {error_response(query.status())};
  Headers headers = request.headers;
  if (const std::string key = value_of(form, "key"); !key.empty()) {
    headers.emplace_back("x-goog-api-key", key);
  }
  Served served = service.serve(*query, headers);
  return {served.reply ? json_response(200, body_of(*method, *served.reply))
                       : error_response(served.reply.status()),
          served.delay, std::move(served.fault)};
}

}  // namespace devknowledge::testing
