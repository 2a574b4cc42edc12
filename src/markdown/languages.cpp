#include "languages.hpp"

#include <map>

#include "words.hpp"

namespace devknowledge::markdown {
namespace {

struct Language {
  std::string_view name;
  std::string_view other_spellings{};
  std::string_view family{};  // Whoever asks for that is served by this too.
};

const Language* find_language(std::string_view text) {
  static const std::vector<Language> languages{{"api"},
                                               {"bq"},
                                               {"console"},
                                               {"cpp", "c++ cxx cplusplus"},
                                               {"csharp", "c# cs dotnet net"},
                                               {"curl", "", "rest"},
                                               {"dart", "flutter"},
                                               {"gcloud"},
                                               {"go", "golang"},
                                               {"googlesql", "", "sql"},
                                               {"groovy"},
                                               {"java"},
                                               {"javascript", "js typescript ts"},
                                               {"kotlin", "kt"},
                                               {"node", "nodejs", "javascript"},
                                               {"objectivec", "objc"},
                                               {"php"},
                                               {"postgresql", "postgres", "sql"},
                                               {"python", "py python3"},
                                               {"rest"},
                                               {"ruby", "rb"},
                                               {"rust"},
                                               {"sql"},
                                               {"swift"},
                                               {"terraform", "tf"},
                                               {"web", "", "javascript"}};
  static const auto by_spelling = [] {
    std::map<std::string, const Language*> all;
    for (const Language& language : languages) {
      all.emplace(language.name, &language);
      for (const std::string_view other : split(language.other_spellings, " ")) {
        all.emplace(other, &language);
      }
    }
    return all;
  }();
  const auto found = by_spelling.find(spelling(text, "#+"));
  return found == by_spelling.end() ? nullptr : found->second;
}

// For a word such as "go" or "node", the words beside it decide.
bool is_used_as_language(const std::vector<std::string_view>& words, std::size_t index) {
  const std::string word = spelling(words[index], "#+");
  if (is_one_of(word, "api bq console cs net rest sql tf ts web")) return false;
  if (!is_one_of(word, "go node")) return true;
  const std::string before = index > 0 ? spelling(words[index - 1]) : "";
  const std::string after = index + 1 < words.size() ? spelling(words[index + 1]) : "";
  if (is_one_of(before, "in using with")) return true;
  if (is_one_of(after, "client code example library sample sdk")) return true;
  if (word != "go") return false;
  if (is_one_of(after, "about back down into on over through to up")) return false;
  const bool is_at_an_end = before.empty() || after.empty();
  return words[index].starts_with('G') || (is_at_an_end && before != "to");
}

}  // namespace

std::string_view language_spelled(std::string_view text) {
  const Language* language = find_language(text);
  return language == nullptr ? std::string_view() : language->name;
}

std::string_view language_in_label(std::string_view label) {
  for (const std::string_view word : split(label, " /,")) {
    const Language* language = find_language(word);
    // As in "Kotlin+KTX".
    if (language == nullptr) language = find_language(word.substr(0, word.find('+')));
    if (language != nullptr) return language->name;
  }
  return {};
}

bool serves(std::string_view label, std::string_view language, std::string_view wanted) {
  const Language* asked = find_language(wanted);
  if (asked == nullptr) {
    const std::string letters = spelling(wanted, "#+");
    const std::vector<std::string_view> words = split(label, " ");
    const auto spells_it = [&letters](std::string_view text) {
      return !letters.empty() && spelling(text, "#+") == letters;
    };
    return spells_it(label) || std::any_of(words.begin(), words.end(), spells_it);
  }
  const Language* offered = find_language(language);
  return offered != nullptr && (offered == asked || offered->family == asked->name);
}

std::vector<std::string> languages_in_query(std::string_view query) {
  const std::vector<std::string_view> words = split(query, " \t\n/,");
  std::vector<std::string> names;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string_view name = language_spelled(words[index]);
    const bool is_new = std::find(names.begin(), names.end(), name) == names.end();
    if (!name.empty() && is_new && is_used_as_language(words, index)) names.emplace_back(name);
  }
  return names;
}

}  // namespace devknowledge::markdown
