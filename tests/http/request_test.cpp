#include "devknowledge/detail/http/url.hpp"
#include "devknowledge/mcp.hpp"
#include "http/fixture.hpp"

namespace devknowledge::test {
namespace {

// Gives a page for each name as it arrived.
void serve_any_name(const MockRequest& request, MockConnection& peer) {
  const auto page = [](const std::string& name) { return R"({"name":")" + name + "\"}"; };
  std::string list;
  for (const std::string& name : request.query("names")) list += ',' + page(name);
  if (!list.empty()) {
    peer.reply(200, R"({"documents":[)" + list.substr(1) + "]}");
  } else {
    peer.reply(200, page(MockRequest::unescape(request.path().substr(4))));
  }
}

TEST(Request, APathKeepsItsSlashesAndIsEscapedOnce) {
  const MockServer server(serve_any_name);
  const Client client(options_for(server.url()));
  for (const auto& [given, path] : std::vector<std::pair<std::string, std::string>>{
           {"https://docs.example.test/a/b/?hl=fr#top", "docs.example.test/a/b"},
           {"a.test/c++/x", "a.test/c%2B%2B/x"},
           {"A.test/Foo.Bar", "a.test/Foo.Bar"},
           {"a.test/a:b", "a.test/a%3Ab"},
           {"a.test/a%20b", "a.test/a%2520b"},
           {"a.test/a%2Fb", "a.test/a%252Fb"},
           {"a.test/a/../b", "a.test/a/../b"},
           {"a.test/./a//b", "a.test/./a//b"},
           {"documents/a.test/é ?#{x}", "a.test/%C3%A9%20%3F%23%7Bx%7D"}}) {
    const Result<Document> single = client.get(given);
    ASSERT_TRUE(single.ok()) << single.status().to_string();
    EXPECT_EQ(server.requests().back().target, "/v1/documents/" + path + "?prettyPrint=false");
    EXPECT_EQ(client.batch_get({given, page_name}).at(0).value().name, single->name);
    EXPECT_THAT(server.requests().back().query("names"), ::testing::Contains(single->name));
  }
}

// A user's transport, which fetches one URL whatever it is asked.
class OneUrl final : public Transport {
 public:
  OneUrl(Runtime& runtime, std::string url) : runtime_(runtime), url_(std::move(url)) {}
  Capabilities capabilities() const override { return {.name = "one URL"}; }
  Pending send(const Attempt& /*attempt*/, std::function<void(Outcome)> done) override {
    return runtime_.fetch({url_}, [done = std::move(done)](const Result<HttpResponse>& response) {
      done({response ? Result<Reply>(SearchPage()) : response.status()});
    });
  }

 private:
  Runtime& runtime_;
  std::string url_;
};

Status fetch_in_own_transport(const std::string& endpoint, const std::string& rest) {
  ClientOptions options = options_for(endpoint);
  options.transport = [url = endpoint + rest](Runtime& runtime, const Connection&) {
    return std::make_unique<OneUrl>(runtime, url);
  };
  return Client(options).search_page("q").status();
}

TEST(Request, ATransportsUrlIsReadAsAUrl) {
  const MockServer server(replying(200, "{}"));
  for (const auto& [rest, target] :
       std::vector<std::pair<std::string, std::string>>{{"/a/b?c=%20&d=/e", "/a/b?c=%20&d=/e"},
                                                        {"", "/"},
                                                        {"?next=/a", "/?next=/a"},
                                                        {"/a?b#part", "/a?b"},
                                                        {"#part/a", "/"}}) {
    ASSERT_TRUE(fetch_in_own_transport(server.url(), rest).ok()) << rest;
    EXPECT_EQ(server.requests().back().target, target);
  }
}

TEST(Request, ATransportsUrlCannotAddAHeader) {
  const MockServer server(replying(200, "{}"));
  for (const char* rest : {"/a b", "/a\r\nx-extra:1", "/a?b\n", "/a\x7f"})
    EXPECT_FALSE(fetch_in_own_transport(server.url(), rest).ok()) << rest;
  EXPECT_EQ(server.connections(), 0);
}

TEST(Request, QueryValuesArriveAsTheyWereGiven) {
  const MockServer server(replying(200, "{}"));
  const Client client(options_for(server.url()));
  const Filter filter = filters::uri == "https://a.test/?a=1&b=%22";
  EXPECT_TRUE(
      client.search_page(SearchRequest("c++ & c#").page_token("a+b/c==").filter(filter)).ok());
  const MockRequest request = server.requests().at(0);
  EXPECT_EQ(request.query("query"), std::vector<std::string>{"c++ & c#"});
  EXPECT_EQ(request.query("pageToken"), std::vector<std::string>{"a+b/c=="});
  EXPECT_EQ(request.query("filter"), std::vector<std::string>{filter.to_string()});
}

TEST(Request, TheKeyIsInAHeaderAndGzipIsAskedFor) {
  const MockServer server(replying(200, page_json));
  EXPECT_TRUE(Client(options_for(server.url())).get(page_name).ok());
  const MockRequest request = server.requests().at(0);
  EXPECT_EQ(request.header("x-goog-api-key"), wire_key);
  EXPECT_THAT(request.target, Not(HasSubstr("SECRET")));
  EXPECT_EQ(request.header("accept-encoding"), "gzip");
  EXPECT_THAT(request.header("user-agent"), HasSubstr("gzip"));
}

TEST(Request, TheOptionsReachTheWire) {
  const MockServer server(replying(200, answer_json));
  ClientOptions options = options_for(server.url());
  options.user_agent = "my-tool/2";
  options.quota_project = "my-project";
  options.api_version = ApiVersion::V1Alpha;
  EXPECT_TRUE(Client(options).answer("Is \"é\" kept?").ok());
  const MockRequest request = server.requests().at(0);
  EXPECT_EQ(request.method + ' ' + request.target, "POST /v1alpha:answerQuery?prettyPrint=false");
  EXPECT_EQ(request.body, R"({"query":"Is \"é\" kept?"})");
  EXPECT_EQ(request.header("content-type"), "application/json");
  EXPECT_THAT(request.header("user-agent"), ::testing::StartsWith("my-tool/2 "));
  EXPECT_EQ(request.header("x-goog-user-project"), "my-project");
}

TEST(Request, AnOptionCannotAddAHeader) {
  const MockServer server(replying(200, page_json));
  for (const auto field : {&ClientOptions::user_agent, &ClientOptions::quota_project}) {
    ClientOptions options = options_for(server.url());
    options.*field = "a\r\nx-extra: 1";
    EXPECT_EQ(Client(options).get(page_name).status().code(), StatusCode::InvalidArgument);
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST(Request, AnEndpointThatIsUnsafeOrAmbiguousIsRefusedByTheConstructor) {
  for (const char* endpoint :
       {"http://a.test", "http://127.0.0.1.a.test", "http://localhost@a.test", "https://a%252etest",
        "https://a.test/v1", "ftp://a.test", "a.test"}) {
    EXPECT_EQ(Client(options_for(endpoint)).status().code(), StatusCode::InvalidArgument)
        << endpoint;
  }
  // An old libcurl decodes this host to "2", and only later reads that as an address.
  const Result<detail::SafeUrl> escaped = detail::parse_safe_url("https://%32", "The endpoint");
  EXPECT_TRUE(!escaped || escaped->origin == "https://0.0.0.2");
}

TEST(Request, TextThatIsNotUtf8IsRefusedUnsent) {
  const MockServer server(replying(200, "{}"));
  const Client client(options_for(server.url()));
  ClientOptions over_mcp = options_for(server.url());
  over_mcp.transport = mcp_transport();
  for (const Status& status :
       {client.answer("caf\xE9").status(), Client(over_mcp).search_page("caf\xE9").status(),
        client.search_page("caf\xE9").status(), client.get("a.test/caf\xE9").status(),
        client.answer(AnswerRequest("q").filter(filters::uri == "caf\xE9")).status()}) {
    EXPECT_EQ(status.code(), StatusCode::InvalidArgument);
    EXPECT_THAT(status.message(), HasSubstr("UTF-8"));
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST(Request, TheLongestNamesFitTheLimitOnAUrl) {
  const MockServer server(serve_any_name);
  std::vector<std::string> names;
  for (char letter = 'a'; letter < 'u'; ++letter) {
    std::string& name = names.emplace_back("documents/a.test/") += letter;
    for (int length = 18; length < 500; ++length) name += "😀";
  }
  for (const Result<Document>& page : Client(options_for(server.url())).batch_get(names)) {
    EXPECT_TRUE(page.ok()) << page.status().to_string();
  }
  for (const MockRequest& request : server.requests()) EXPECT_LT(request.target.size(), 16'000U);
}

TEST(Request, ARedirectIsNotFollowed) {
  const MockServer elsewhere(replying(200, page_json));
  for (const int code : {301, 302, 307, 308}) {
    const Status status = status_of(replying(code, "", {{"Location", elsewhere.url()}}));
    EXPECT_THAT(status.message(), HasSubstr("redirect"));
    EXPECT_EQ(status.attempts(), 1);
  }
  EXPECT_EQ(elsewhere.connections(), 0);
}

}  // namespace
}  // namespace devknowledge::test
