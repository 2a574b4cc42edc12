#pragma once

#include "devknowledge/detail/base/begin_header.hpp"

#include <cstddef>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "devknowledge/client.hpp"
#include "devknowledge/detail/base/enum_names.hpp"

/// Fits pages into a prompt. Link `devknowledge::markdown`.
namespace devknowledge::markdown {

/// A budget that holds any page.
inline constexpr std::size_t unlimited = (std::numeric_limits<std::size_t>::max)() / 2;

/// A heading and all that is under it, subsections included.
struct Section {
  /// From 1 to 6. A sample's tab, such as "Java", goes below the heading before it.
  int level = 0;
  std::string title{};    ///< Without markup.
  std::size_t begin = 0;  ///< The offset of the heading's line in Page::text().
  std::size_t end = 0;

  bool operator==(const Section&) const = default;
};

/// A section as a reader would refer to it.
struct SectionLink {
  std::vector<std::string> headings{};  ///< From the top down to its own.
  /// Such as "#limits_2", for a URL or Page::find(). A tab has that of the heading above it.
  std::string fragment{};
  std::size_t bytes = 0;
};

/// Which part of a page is wanted.
struct ExcerptRequest {
  std::size_t max_bytes = unlimited;  ///< For all of Excerpt::text. At least 4.
  std::string query{};                ///< Chooses the parts, if not all fit.
  std::string section{};              ///< Only this one; see Page::find().
  /// Read on from the block that holds this byte of the page. The query is then not used.
  std::optional<std::size_t> offset{};
  /// Such as "go", "C++" or a tab's label. Of each sample that has such a tab, the other tabs are
  /// left out, and a last line names them. If this is empty, the languages in the query count.
  std::string language{};
  /// Stop after what matches the query well, which is usually about 4,000 bytes, even if more fits.
  bool best_only = false;
};

/// A page, or parts of it.
struct Excerpt {
  /// The page's own text, in order and under its headings. In place of each gap stands a line such
  /// as `[... 512 bytes left out at offset 2048 ...]`, unless the budget is too small even for
  /// that.
  std::string text{};
  bool complete = false;  ///< It is all of the page or section, to the byte.
  bool matched = false;   ///< The query chose the parts. If no word matches, you get the start.
  /// Where to read on. Nothing at the end, or if the query chose the parts.
  std::optional<std::size_t> next_offset{};
  SectionLink place{};  ///< The section that was asked for, or else the query's best. May be empty.
  /// If the query chose the parts: up to four sections that match but are not shown whole.
  std::vector<SectionLink> next_best{};
};

/// How to cut a page for an index.
struct ChunkRequest {
  std::size_t max_bytes = 1500;  ///< For each Chunk::text. At least 4.
  std::string url{};             ///< The page's. It goes into each chunk's URL and id.
  std::string language{};        ///< Leaves out the other tabs of each sample that has this one.
};

/// A piece of a page. It lies under one heading, and in at most one tab.
struct Chunk {
  /// Unique in the page, and among pages with different URLs. It is the same on every platform, and
  /// stays while the chunk's text and nearest heading do.
  std::string id{};
  std::string url{};                    ///< With the "#fragment" of its section.
  std::vector<std::string> headings{};  ///< From the top down. A tab's label counts as one.
  std::string language{};  ///< Of its tab, such as "go", "cpp", "csharp" or "node". May be empty.
  std::string text{};      ///< Verbatim.
  std::size_t offset = 0;  ///< Of the text in Page::text().
};

/// A block of code.
struct Sample {
  std::string code{};                   ///< Without its fences or its indentation.
  std::string language{};               ///< As its fence or else its tab says; see Chunk::language.
  std::vector<std::string> headings{};  ///< From the top down. A tab's label counts as one.
};

/// How an outline shows the tabs of samples.
enum class OutlineTabs {
  Nested,     ///< Each under its heading.
  InOneLine,  ///< Each label once, in a last line.
};
constexpr std::string_view to_string(OutlineTabs value) {
  return detail::enum_name(value, {"Nested", "InOneLine"});
}
using devknowledge::operator<<;

struct Structure;

/// A parsed page: immutable, and cheap to copy. It uses no network, and takes time in step with its
/// size, except that md4c 0.4 is slow on one paragraph of many thousands of lines with links.
class Page {
 public:
  /// Bytes that are not UTF-8 become U+FFFD, and a CR that ends a line by itself becomes LF.
  explicit Page(std::string markdown);

  const std::string& text() const;
  /// In page order.
  const std::vector<Section>& sections() const;

  /// The section that `name` means: a title, a path such as "Create a table > Go", a "#fragment" or
  /// a URL with one. Letter case and punctuation do not matter, apart from signs as in "C#" and
  /// "!=". A fragment is an anchor that the page declares, or spells a title; "#limits_2" is the
  /// second "Limits". An anchor above the first heading means the whole page, with level 0.
  /// NOT_FOUND if nothing matches, and INVALID_ARGUMENT, with the choices, if several titles do.
  Result<Section> find(std::string_view name) const;

  /// For a name that find() does not know: up to three sections whose titles share words with it,
  /// likeliest first.
  std::vector<SectionLink> guess(std::string_view name) const;

  /// The titles and sizes of the sections, as a nested list. If it does not fit, the deepest levels
  /// go first, and its last line counts what is left out.
  std::string outline(std::size_t max_bytes = unlimited,
                      OutlineTabs tabs = OutlineTabs::Nested) const;

  /// Cuts between blocks. A block that takes over three quarters of the budget is cut between lines
  /// or rows, and keeps its fences or header. Fails as find() does, and with INVALID_ARGUMENT for a
  /// budget or offset that is out of range.
  Result<Excerpt> excerpt(const ExcerptRequest& request) const;

  /// In page order. Without a language, their texts add up to text(). An edit changes only the
  /// chunks near it. INVALID_ARGUMENT for a size that is too small.
  Result<std::vector<Chunk>> chunks(const ChunkRequest& request = {}) const;

  /// In page order. `language` leaves out the other tabs of each sample that has this one.
  std::vector<Sample> samples(const std::string& language = {}) const;

 private:
  std::shared_ptr<const Structure> structure_;
};

/// The "#fragment" of a URL, for ExcerptRequest::section. Empty if it has none.
std::string fragment_of(std::string_view url);

/// Where the links in `markdown` point, with entities decoded, HTML links included. Text in code is
/// no link.
std::vector<std::string> links(std::string_view markdown);

/// What one page adds to a Context.
struct Passage {
  std::string name{};  ///< The document's name, to pass to Client::get().
  std::string url{};
  std::string title{};
  std::string text{};
  bool widened = false;  ///< It is from the page. Otherwise it is the search hit's own text.
};

/// Documentation for a question.
struct Context {
  std::string text{};  ///< All the passages, each under its title and URL. Empty without hits.
  std::vector<Passage> passages{};  ///< Best first.
};

/// Searches, widens the top hits (eight without a limit) to their sections, and drops repeats.
/// Context::text is within `max_bytes`. Costs one search request and one document request, apart
/// from retries and from finding a page that is gone. The timeout covers them all. A hit's own text
/// stands in if its page is gone, or has not come by then or within five seconds. Fails as the
/// search does, and with INVALID_ARGUMENT if `max_bytes` is too small for any passage.
/// `language` is as in ExcerptRequest: a hit in another tab gives way to the tab in that language.
/// @{
Result<Context> context(const Client& client, SearchRequest question, std::size_t max_bytes,
                        const CallOptions& options = {}, const std::string& language = {});
Future<Context> context_async(const Client& client, SearchRequest question, std::size_t max_bytes,
                              const CallOptions& options = {}, const std::string& language = {});
/// @}

}  // namespace devknowledge::markdown

#include "devknowledge/detail/base/end_header.hpp"
