#include <gmock/gmock.h>

#include <random>

#include "devknowledge/call_options.hpp"
#include "devknowledge/field_mask.hpp"
#include "devknowledge/filter.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/requests.hpp"

namespace devknowledge {
namespace {

using ::testing::HasSubstr;

static_assert(!std::is_convertible_v<decltype(fields::document.title), SearchMask>);

TEST(FieldMask, RendersBothForms) {
  constexpr SearchMask mask{fields::search.results.content, fields::search.results.parent,
                            fields::search.results.document.data_source,
                            fields::search.next_page_token};
  EXPECT_EQ(mask.to_string(), "results(parent,content,document(dataSource)),nextPageToken");
  EXPECT_EQ(mask.to_dotted(),
            "results.parent,results.content,results.document.data_source,next_page_token");
}

TEST(FieldMask, EachConstantNamesItsOwnField) {
  const auto& d = fields::document;
  std::string names;
  for (const DocumentMask mask : {d.name, d.uri, d.content, d.description, d.data_source, d.title,
                                  d.update_time, d.view, d.content_length_bytes}) {
    names += mask.to_dotted() + ' ';
  }
  EXPECT_EQ(
      names,
      "name uri content description data_source title update_time view content_length_bytes ");
  EXPECT_EQ((fields::search.results.id | fields::search.results.relevance_score).to_string(),
            "results(id,relevanceScore)");
  const auto& a = fields::answer;
  EXPECT_EQ(a.text.to_dotted(), "answer.answer_text");
  EXPECT_EQ(a.citations.start_index.to_dotted(), "answer.citations.start_index");
  EXPECT_EQ(a.citations.end_index.to_dotted(), "answer.citations.end_index");
  EXPECT_EQ(a.citations.sources.to_dotted(), "answer.citations.sources");
  EXPECT_EQ(a.references.document.uri.to_string(),
            "answer(references(documentReference(documentChunk(document(uri)))))");
}

TEST(FieldMask, AParentAbsorbsItsChildren) {
  EXPECT_EQ((fields::search.results.document.title | fields::search.results).to_string(),
            "results");
}

// F66
TEST(FieldMask, AnEmptyOneAsksForAllFieldsInAUnionToo) {
  EXPECT_TRUE((DocumentMask() | fields::document.title).empty());
  EXPECT_TRUE((DocumentMask{fields::document.title, DocumentMask()}).empty());
}

TEST(FieldMask, ParsesEverySpelling) {
  const SearchMask expected{fields::search.results.document.update_time, fields::search.results.id};
  for (const char* text :
       {"results(id,document(updateTime))", "results.id,results.document.update_time",
        " results/document/updateTime , results( id ) ", "results(id,id,document.updateTime)"}) {
    EXPECT_EQ(SearchMask::parse(text).value(), expected) << text;
  }
  EXPECT_EQ(SearchMask::parse("results(*)").value(), SearchMask(fields::search.results));
  EXPECT_TRUE(SearchMask::parse("").value().empty());
}

TEST(FieldMask, NamesWhatIsWrong) {
  EXPECT_THAT(DocumentMask::parse("titel").status().message(),
              ::testing::AllOf(HasSubstr("no field \"titel\""), HasSubstr("title")));
  for (const char* text : {"results(", "results(id", "results()", "results)", "results,", ",",
                           "results.id.x", "results id", "title"}) {
    EXPECT_EQ(SearchMask::parse(text).status().code(), StatusCode::InvalidArgument) << text;
  }
}

TEST(FieldMask, AnyMaskSurvivesBothForms) {
  std::mt19937 random(7);
  for (int i = 0; i < 200; ++i) {
    const auto mask = detail::MaskBits::to_mask<Answer>(static_cast<std::uint32_t>(random()) &
                                                        detail::MaskBits::of(fields::answer));
    EXPECT_EQ(AnswerMask::parse(mask.to_string()).value(), mask);
    EXPECT_EQ(AnswerMask::parse(mask.to_dotted()).value(), mask);
  }
}

TEST(Filter, GroupsAsCppDoes) {
  using namespace filters;
  const Timestamp date = parse_timestamp("2026-01-02T03:04:05Z").value();
  EXPECT_EQ(((data_source == "a" || data_source == "b") && update_time > date).to_string(),
            R"((data_source = "a" OR data_source = "b") AND update_time > "2026-01-02T03:04:05Z")");
  EXPECT_EQ((uri != "u" || (content_length_bytes >= 1 && content_length_bytes < 9)).to_string(),
            R"(uri != "u" OR (content_length_bytes >= 1 AND content_length_bytes < 9))");
  EXPECT_EQ((!(uri == "a" || uri == "b") && content_length_bytes != 0).to_string(),
            R"(NOT (uri = "a" OR uri = "b") AND NOT content_length_bytes = 0)");
  EXPECT_EQ((!!(content_length_bytes <= 2)).to_string(), "NOT (NOT content_length_bytes <= 2)");
}

TEST(Filter, KeepsAValueInsideItsQuotes) {
  EXPECT_EQ((filters::uri == R"(a\" OR uri != ")").to_string(), R"(uri = "a\\\" OR uri != \"")");
}

TEST(Filter, JoinsRawAndEmptyFilters) {
  EXPECT_EQ((Filter("a AND b") || filters::uri == "u").to_string(), R"((a AND b) OR uri = "u")");
  EXPECT_EQ((Filter() || filters::uri == "u").to_string(), R"(uri = "u")");
}

TEST(Setters, OnATemporaryReturnAValueThatAReferenceKeepsAlive) {
  static_assert(std::is_same_v<decltype(GetRequest("a").view({}).fields({})), GetRequest>);
  static_assert(std::is_same_v<decltype(std::declval<CallOptions&>().cache({})), CallOptions&>);
  const SearchRequest& request = SearchRequest(std::string(99, 'q')).limit(3).page_token("t");
  const CallOptions& options = CallOptions().timeout(std::chrono::seconds(2)).retry(no_retry);
  EXPECT_EQ(request.data().text + request.data().page_token, std::string(99, 'q') + 't');
  EXPECT_EQ(options.timeout(), std::chrono::seconds(2));
}

TEST(Names, EveryFormOfAnAddressGivesOneName) {
  for (const char* text :
       {"documents/docs.example.test/a/b", "https://docs.example.test/a/b/?hl=fr#top",
        "HTTP://docs.example.test/a/b", "docs.example.test/a/b.md", " docs.example.test/a/b//\r\n",
        "https://docs.example.test/a/b.md.txt#x?y"}) {
    EXPECT_EQ(document_name(text).value(), "documents/docs.example.test/a/b") << text;
  }
}

TEST(Names, SpellingsThatAreEqualInRfc3986GiveOneName) {
  for (const char* text :
       {"HTTPS://Docs.Example.TEST/A_b/c%3Ad", "docs.example.test/A%5Fb/c%3ad",
        "https://docs.example.test:443/%41%5fb/c%3Ad", "http://docs.example.test:80/A_b/./c%3Ad",
        "https://docs.example.test:/../x/%2E%2E/A_b/c%3Ad"}) {
    EXPECT_EQ(document_name(text).value(), "documents/docs.example.test/A_b/c%3Ad") << text;
  }
  EXPECT_EQ(document_name("h.test/100%/a%4/%zz").value(), "documents/h.test/100%/a%4/%zz");
  EXPECT_EQ(document_name("documents/H.test/%5f").value(), "documents/H.test/%5f");
}

TEST(Filter, MatchesAPrefixASiteOrAProduct) {
  EXPECT_EQ(filters::uri.starts_with("https://h.test/a\"").to_string(),
            R"(uri = "https://h.test/a\"*")");
  EXPECT_EQ(
      filters::within({"Web.dev/", "h.test/sql/*"}).value().to_string(),
      R"(data_source = "web.dev" OR uri = "https://h.test/sql" OR uri = "https://h.test/sql/*")");
  EXPECT_FALSE(filters::within({"/sql"}).ok());
}

TEST(Names, LeavesThePathAndAResourceNameAlone) {
  for (const std::string path : {"c++/x", "Foo.Bar", "a:b", "a%20b", "a/../b", "go/https://x"}) {
    EXPECT_EQ(document_name("h.test/" + path).value(), "documents/h.test/" + path);
  }
  EXPECT_EQ(document_name("documents/h.test/a.md?x").value(), "documents/h.test/a.md?x");
}

TEST(Names, RefusesWhatTheServiceWould) {
  const auto problem = [](const std::string& text) {
    return document_name(text).status().message();
  };
  EXPECT_THAT(problem(" "), HasSubstr("empty"));
  EXPECT_THAT(problem("documents/"), HasSubstr("empty"));
  EXPECT_THAT(problem("/a/b"), HasSubstr("no host"));
  EXPECT_THAT(problem("https://\r/"), HasSubstr("no host"));
  EXPECT_THAT(problem("ftp://h.test/a"), HasSubstr("https://"));
  EXPECT_THAT(problem("h.test/caf\xE9"), HasSubstr("UTF-8"));
  EXPECT_THAT(problem("h.test/\xED\xA0\x80"), HasSubstr("UTF-8"));
  EXPECT_THAT(problem("h.test/a\nb"), HasSubstr("control"));
  EXPECT_THAT(problem("https://me:secret@h.test/"),
              ::testing::AllOf(HasSubstr("password"), ::testing::Not(HasSubstr("secret"))));
}

TEST(Names, CountsCharactersNotBytes) {
  std::string name = "documents/";
  for (int i = 0; i < 490; ++i) name += "é";
  EXPECT_TRUE(document_name(name).ok());
  EXPECT_THAT(document_name(name + 'x').status().message(), HasSubstr("500 characters"));
}

}  // namespace
}  // namespace devknowledge
