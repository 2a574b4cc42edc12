#include "packing.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>
#include <utility>

#include "../text/lines.hpp"
#include "devknowledge/names.hpp"
#include "devknowledge/utf8.hpp"
#include "selection.hpp"
#include "words.hpp"

namespace devknowledge::markdown {
namespace {

// A text that passages are taken from: a page, or a hit whose page is not at hand.
struct Source {
  Source(Passage about, std::string text, const Wishes& wishes)
      : passage(std::move(about)),
        page(std::move(text)),
        selection(page, {0, page.text.size()}, wishes.max_bytes / 2,
                  OneLanguage(page, {0, page.text.size()}, wishes.language, wishes.query),
                  passage.widened ? Selection::Markers::WithOffsets : Selection::Markers::Plain) {}

  std::string header() const {
    return "==> " + passage.title + (passage.title.empty() ? "" : " | ") + passage.url + " <==\n";
  }
  // With the blank line that may follow it.
  std::size_t size() const {
    return selection.empty() ? 0 : header().size() + selection.size() + 2;
  }

  Passage passage;
  Structure page;
  Selection selection;
};

// A hit as pieces of its source.
struct Place {
  Source* source;
  std::size_t first;
  std::size_t last;
};

Passage describe(const DocumentChunk& hit, const Document& page) {
  Passage passage{hit.parent, as_utf8(page.uri.empty() ? document_url(hit.parent) : page.uri),
                  as_utf8(page.title)};
  for (std::string* line : {&passage.url, &passage.title}) {
    std::replace(line->begin(), line->end(), '\n', ' ');
  }
  return passage;
}

// A hit need not be an exact copy of the page's text, so its longest line is tried too.
std::optional<Span> locate(std::string_view hit, std::string_view page) {
  if (const std::size_t at = page.find(hit); at != page.npos) return Span{at, at + hit.size()};
  std::string_view longest;
  for (std::string_view rest = hit; !rest.empty();) {
    const std::string_view line = take_line(rest);
    if (line.size() > longest.size()) longest = line;
  }
  const std::size_t at = page.find(longest);
  constexpr std::size_t least_telling_bytes = 40;
  if (longest.size() < least_telling_bytes || at == page.npos) return std::nullopt;
  return Span{at, at + longest.size()};
}

// A hit in a tab that is left out moves to the tab that is kept.
Place place_in(Source& source, Span hit) {
  const std::vector<Piece>& pieces = source.selection.pieces();
  if (const std::optional<Span> kept = source.selection.wanted().kept_instead(hit.begin)) {
    const std::size_t heading = piece_at(pieces, kept->begin);
    const std::size_t last = source.selection.with_what_it_introduces(heading);
    return {&source, heading, last};
  }
  const auto after = std::partition_point(pieces.begin(), pieces.end(),
                                          [hit](const Piece& p) { return p.span.begin < hit.end; });
  return {&source, piece_at(pieces, hit.begin),
          static_cast<std::size_t>(after - pieces.begin()) - 1};
}

class Packer {
 public:
  Packer(std::vector<Document> pages, const Wishes& wishes) : wishes_(wishes) {
    for (Document& page : pages) pages_.emplace(page.name, std::move(page));
  }

  // A hit is widened to at most half of what is left, so that the best cannot crowd out the others.
  void add(const DocumentChunk& hit) {
    std::string words;
    for_each_word(hit.content, [&words](std::string_view word) { words.append(word) += ' '; });
    if (words.empty() || !seen_.insert(std::move(words)).second) return;
    places_.push_back(place_of(hit));
    constexpr std::size_t header_and_markers = 300;
    const std::size_t bare_hit = std::min(room(), hit.content.size() + header_and_markers);
    grow(places_.back(), std::max(room() / 2, bare_hit));
  }

  Context finish() {
    for (const Place& place : places_) grow(place, room());
    Context context;
    for (Source& source : sources_) {
      if (source.selection.empty()) continue;
      source.selection.close_small_gaps(source.selection.size() + room());
      source.passage.text = source.selection.text();
      while (!context.text.empty() && !context.text.ends_with("\n\n")) context.text += '\n';
      context.text += source.header() + source.passage.text;
      context.passages.push_back(std::move(source.passage));
    }
    return context;
  }

 private:
  std::size_t room() const {
    std::size_t left = wishes_.max_bytes;
    for (const Source& source : sources_) left -= source.size();
    return left;
  }

  Place place_of(const DocumentChunk& hit) {
    const auto page = pages_.find(hit.parent);
    Passage about = describe(hit, page != pages_.end() ? page->second : hit.document);
    const std::optional<Span> span =
        page != pages_.end() ? locate(hit.content, page->second.content) : std::nullopt;
    if (!span) {
      Source& own = sources_.emplace_back(std::move(about), hit.content, wishes_);
      return {&own, 0, own.selection.pieces().size() - 1};
    }
    about.widened = true;
    Source*& source = parsed_[hit.parent];
    if (source == nullptr) source = &sources_.emplace_back(about, page->second.content, wishes_);
    return place_in(*source, *span);
  }

  // Takes the hit itself, then what leads up to it in its section, then the rest of that.
  static void grow(const Place& place, std::size_t allowance) {
    Selection& selection = place.source->selection;
    const std::vector<Piece>& pieces = selection.pieces();
    const std::size_t overhead = place.source->header().size() + 2;
    if (place.source->size() + allowance <= overhead) return;
    const std::size_t limit = place.source->size() + allowance - overhead;
    const auto take = [&](std::size_t index) {
      return selection.take(index, selection.with_what_it_introduces(index), limit);
    };
    const auto is_heading = [&](std::size_t i) { return pieces[i].role == Piece::Role::Heading; };

    std::size_t last = place.last;
    while (last > place.first && is_heading(last)) --last;
    for (std::size_t i = place.first; i <= last; ++i) {
      if (!take(i)) return;
    }
    for (std::size_t i = place.first; i > 0 && !is_heading(i); --i) {
      if (!take(i - 1)) break;
    }
    const auto take_to_next_heading = [&](std::size_t i) {
      while (i < pieces.size() && !is_heading(i) && take(i)) ++i;
      return i;
    };
    const std::size_t next = take_to_next_heading(last + 1);
    // A tab needs the text that leads up to its sample, and that text needs one tab.
    const std::optional<std::size_t> heading =
        is_heading(place.first) ? place.first : pieces[place.first].needs;
    if (heading && pieces[*heading].is_tab) {
      if (const auto owner = pieces[*heading].needs) take_to_next_heading(*owner + 1);
    } else if (next < pieces.size() && pieces[next].is_tab && take(next)) {
      take_to_next_heading(selection.with_what_it_introduces(next) + 1);
    }
  }

  const Wishes& wishes_;
  std::map<std::string, Document> pages_;
  std::map<std::string, Source*> parsed_;
  std::list<Source> sources_;
  std::vector<Place> places_;
  std::set<std::string> seen_;
};

}  // namespace

Context pack(const std::vector<DocumentChunk>& hits, std::vector<Document> pages,
             const Wishes& wishes) {
  Packer packer(std::move(pages), wishes);
  for (const DocumentChunk& hit : hits) packer.add(hit);
  return packer.finish();
}

}  // namespace devknowledge::markdown
