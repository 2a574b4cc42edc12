// Every heading starts a chunk. A section that is too long is cut where its text, not its position,
// says so. After an edit the cuts therefore soon fall where they fell before.
#include <algorithm>
#include <cstdint>
#include <tuple>
#include <unordered_map>

#include "one_language.hpp"
#include "pieces.hpp"

namespace devknowledge::markdown {
namespace {

constexpr std::uint64_t empty_hash = 0xcbf29ce484222325;

// FNV-1a. Users store ids, so they must not depend on the platform, as std::hash does.
std::uint64_t hash_of(std::string_view text, std::uint64_t hash = empty_hash) {
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

std::string in_hex(std::uint64_t number) {
  std::string digits(16, '0');
  for (auto digit = digits.rbegin(); digit != digits.rend(); ++digit, number /= 16) {
    *digit = "0123456789abcdef"[number % 16];
  }
  return digits;
}

// The best of the places where a chunk could end.
class BestCut {
 public:
  enum class Kind { None, Word, Line, Row, Block };  // From worst to best.

  explicit BestCut(std::string_view page) : page_(page) {}

  std::size_t offset = 0;
  Kind kind = Kind::None;

  void offer(std::size_t at, Kind offered) {
    if (offered < kind) return;
    constexpr std::size_t bytes_hashed = 48;
    // The last bytes reach only the low bits of the hash, until more are mixed in.
    const std::uint64_t rank = hash_of("mix", hash_of(page_.substr(at, bytes_hashed)));
    if (std::tie(offered, rank) < std::tie(kind, rank_)) return;
    offset = at;
    kind = offered;
    rank_ = rank;
  }

 private:
  std::string_view page_;
  std::uint64_t rank_ = 0;
};

class Chunker {
 public:
  Chunker(const Structure& page, const ChunkRequest& request)
      : page_(page),
        max_bytes_(request.max_bytes),
        url_(request.url.substr(0, request.url.find('#'))),
        url_hash_(hash_of(url_)) {}

  std::vector<Chunk> chunks;

  // `span` is text under one heading.
  void add(Span span, std::optional<std::size_t> heading) {
    if (span.size() == 0) return;
    Chunk model{.url = url_ + page_.fragment_for(heading),
                .headings = page_.titles_to(heading),
                .language = std::string(page_.language_under(heading))};
    // Only the nearest headings count, so that a new title for the page does not change every id.
    std::uint64_t place = url_hash_;
    if (heading) place = hash_of(model.headings.back(), place);
    if (heading && page_.headings[*heading].tab) place = hash_of(model.url, place);
    while (span.size() > max_bytes_) {
      const std::size_t end = cut_after(span.begin);
      add_chunk(model, {span.begin, end}, place);
      span.begin = end;
    }
    add_chunk(std::move(model), span, place);
  }

 private:
  void add_chunk(Chunk chunk, Span span, std::uint64_t place) {
    chunk.text = page_.text_of(span);
    chunk.offset = span.begin;
    const std::uint64_t hash = hash_of(chunk.text, place);
    const std::size_t uses = ++uses_[hash];
    chunk.id = in_hex(hash) + (uses > 1 ? '-' + std::to_string(uses) : "");
    chunks.push_back(std::move(chunk));
  }

  std::size_t cut_after(std::size_t begin) const {
    const Span window{begin + max_bytes_ / 3, begin + max_bytes_};
    BestCut best(page_.text);
    auto block = std::partition_point(page_.blocks.begin(), page_.blocks.end(),
                                      [begin](const Block& b) { return b.span.end <= begin; });
    std::size_t last_end = begin;
    std::size_t last_good_end = begin;
    for (; block->span.end <= window.end; ++block) {
      last_end = block->span.end;
      if (block->kind == Block::Kind::Heading || leads_on(page_.text_of(block->span))) continue;
      last_good_end = last_end;
      if (last_end >= window.begin) best.offer(last_end, BestCut::Kind::Block);
    }
    if (best.kind != BestCut::Kind::None) return best.offset;
    // A short chunk is better than a cut through a block that fits in the next one.
    if (block->span.end - last_good_end <= max_bytes_) return last_good_end;
    if (block->span.size() <= max_bytes_) return last_end;
    offer_inside_block(window, best);
    if (best.kind != BestCut::Kind::None) return best.offset;
    return begin + natural_cut(std::string_view(page_.text).substr(begin), max_bytes_);
  }

  void offer_inside_block(Span window, BestCut& best) const {
    const std::string_view text = page_.text_of(window);
    for (std::size_t at = text.find('\n'); at != text.npos; at = text.find('\n', at + 1)) {
      const std::string_view before = text.substr(0, at);
      const bool ends_row =
          before.ends_with("</tr>") || before.ends_with('\n') || before.ends_with("\n    ");
      best.offer(window.begin + at + 1, ends_row ? BestCut::Kind::Row : BestCut::Kind::Line);
    }
    if (best.kind != BestCut::Kind::None) return;
    for (std::size_t at = text.find(' '); at != text.npos; at = text.find(' ', at + 1)) {
      best.offer(window.begin + at + 1, BestCut::Kind::Word);
    }
  }

  const Structure& page_;
  std::size_t max_bytes_;
  std::string url_;
  std::uint64_t url_hash_;
  std::unordered_map<std::uint64_t, std::size_t> uses_;
};

}  // namespace

Result<std::vector<Chunk>> Page::chunks(const ChunkRequest& request) const {
  if (Status status = check_budget(request.max_bytes); !status.ok()) return status;
  const Structure& page = *structure_;
  Chunker chunker(page, request);
  std::size_t begin = page.sections.empty() ? page.text.size() : page.sections.front().begin;
  chunker.add({0, begin}, std::nullopt);
  for (std::size_t index = 0; index < page.headings.size(); ++index) {
    const Heading& heading = page.headings[index];
    const bool is_last = index + 1 == page.headings.size();
    const std::size_t end = is_last ? page.text.size() : page.sections[index + 1].begin;
    // A heading with no text goes with its first child, unless that is a tab, which may be left
    // out.
    const bool is_bare = page.blocks[heading.block].span.end == end;
    const bool has_child = !is_last && page.headings[index + 1].parent == index;
    if (is_bare && has_child && !page.headings[index + 1].tab) continue;
    const std::size_t own_end = heading.tab ? std::min(heading.tab->own_end, end) : end;
    chunker.add({begin, own_end}, index);
    chunker.add({own_end, end}, page.owner_at(own_end));
    begin = end;
  }
  const OneLanguage wanted(page, {0, page.text.size()}, request.language);
  std::erase_if(chunker.chunks, [&](const Chunk& chunk) { return wanted.hides(chunk.offset); });
  return std::move(chunker.chunks);
}

}  // namespace devknowledge::markdown
