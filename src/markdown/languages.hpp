#pragma once

#include <string>
#include <string_view>
#include <vector>

// The languages and tools that a sample can be in. Each has one name in small letters, such as
// "go", "cpp" or "gcloud", and other spellings.
namespace devknowledge::markdown {

/// The language that all of `text` spells, as "golang" spells "go". Empty if it spells none.
std::string_view language_spelled(std::string_view text);

/// The language of the first word of `label` that spells one, as in "Java Android".
std::string_view language_in_label(std::string_view label);

/// Whether a tab with this label and language serves someone who asks for `wanted`.
bool serves(std::string_view label, std::string_view language, std::string_view wanted);

/// The languages that a query asks for. "Go to the console" asks for none.
std::vector<std::string> languages_in_query(std::string_view query);

}  // namespace devknowledge::markdown
