#pragma once

#include <string>
#include <string_view>

#include "markdown/words.hpp"

namespace devknowledge::mirror {

/// Calls `visit` with each word of `text` as the index holds it. The words are those by which a
/// query chooses the parts of a page, so the targets of links are not among them.
template <class Visit>
void for_each_term(std::string_view text, Visit visit) {
  markdown::for_each_word(text, [&visit](std::string_view word) { visit(markdown::stem(word)); });
}

/// Those terms, each followed by a space.
inline std::string terms_of(std::string_view text) {
  std::string terms;
  terms.reserve(text.size());
  for_each_term(text, [&terms](const std::string& term) { terms.append(term) += ' '; });
  return terms;
}

}  // namespace devknowledge::mirror
