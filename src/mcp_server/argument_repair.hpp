#pragma once

#include <algorithm>
#include <cctype>
#include <sstream>
#include <string>
#include <utility>

#include "json.hpp"

namespace devknowledge::mcp_server {

/// Brings a call's arguments into the form of its schema, wherever their meaning is plain. Hosts
/// add arguments of their own and send values as JSON text, and models fill in every argument. A
/// value whose meaning is not plain is left as it is, for the check of the schema to refuse.
class ArgumentRepair {
 public:
  /// `properties` is that member of the tool's input schema.
  ArgumentRepair(const Json& properties, const Json& given) {
    const Json object = decoded(given);
    if (!object.is_object()) {
      arguments_ = object;
      return;
    }
    std::string ignored;
    for (const auto& [key, value] : object.items()) {
      const std::string name = declared_name(properties, key);
      const bool is_second_spelling = name != key && !member(object, name).is_null();
      if (name.empty() || is_second_spelling) {
        ignored += (ignored.empty() ? "" : ", ") + shown(key);
      } else if (!value.is_null()) {
        arguments_[name] = repaired(name, member(properties, name), value);
      }
    }
    if (!ignored.empty()) add_note("Ignored arguments: " + ignored + '.');
  }

  /// A null stands for an argument that is not set.
  const Json& arguments() const { return arguments_; }
  /// Sentences that say what was left out. Empty if nothing was.
  const std::string& note() const { return note_; }

 private:
  // "maxBytes" and "max_bytes" have the same stem, and so have "name" and "names".
  static std::string stem(const std::string& key) {
    std::string letters;
    for (const char c : key) {
      if (c == '_' || c == '-') continue;
      letters += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
    if (letters.ends_with('s')) letters.pop_back();
    return letters;
  }

  static std::string declared_name(const Json& properties, const std::string& key) {
    for (const auto& property : properties.items()) {
      if (stem(property.key()) == stem(key)) return property.key();
    }
    return {};
  }

  static bool is_blank(const Json& value) {
    return value.is_string() && text_of(value).find_first_not_of(" \t\r\n") == std::string::npos;
  }

  // The value that a string spells in JSON, or else the value itself. No argument nests deeply,
  // and to copy a value that does could overflow the stack, so such a value comes back as null.
  static Json decoded(const Json& value) {
    if (is_blank(value)) return {};
    if (!value.is_string()) return is_shallow(value) ? value : Json();
    const std::string text = text_of(value);
    if (text.size() > max_decoded_bytes) return value;
    const Json parsed = Json::parse(text, nullptr, false);
    return parsed.is_discarded() || !is_shallow(parsed) ? value : parsed;
  }

  static bool is_shallow(const Json& value, int levels = 64) {  // NOLINT(misc-no-recursion)
    if (!value.is_structured()) return true;
    if (levels == 0) return false;
    for (const Json& item : value) {
      if (!is_shallow(item, levels - 1)) return false;
    }
    return true;
  }

  // Reads "a", "a, b" and Python's "['a', 'b']". No address holds a space or a quote.
  static Json addresses_in(std::string text) {
    const auto is_quote = [](char c) { return c == '"' || c == '\''; };
    std::replace_if(text.begin(), text.end(), is_quote, ' ');
    Json list = Json::array();
    std::istringstream words(text);
    for (std::string word; words >> word;) {
      const std::size_t first = word.find_first_not_of("[],");
      if (first == std::string::npos) continue;
      list.push_back(word.substr(first, word.find_last_not_of("[],") + 1 - first));
    }
    return list;
  }

  Json repaired(const std::string& name, const Json& schema, const Json& value) {
    const std::string type = text_of(member(schema, "type"));
    if (type == "string") return as_text(value);
    if (type == "integer") return as_count(name, schema, decoded(value));
    if (type == "array") return as_list(name, schema, decoded(value));
    return as_flag(decoded(value));
  }

  static Json as_flag(const Json& value) {
    if (value == 1 || value == "True") return true;
    if (value == 0 || value == "False") return false;
    return value;
  }

  static Json as_text(const Json& value) {
    const Json& only = value.is_array() && value.size() == 1 ? value.front() : value;
    if (is_blank(only) || only.empty()) return {};
    return only.is_number() ? Json(dump(only)) : only;
  }

  Json as_count(const std::string& name, const Json& schema, const Json& value) {
    if (!value.is_number()) return value;
    // Zero and -1 are the usual ways to say "not set".
    if (value.get<double>() <= 0) return {};
    const Json& least = member(schema, "minimum");
    if (value.get<double>() < least.get<double>()) {
      add_note(shown(name) + " was raised to " + dump(least) + '.');
      return least;
    }
    const Json& most = member(schema, "maximum");
    if (value.get<double>() <= most.get<double>()) return value;
    add_note(shown(name) + " was lowered to " + dump(most) + '.');
    return most;
  }

  Json as_list(const std::string& name, const Json& schema, const Json& value) {
    const Json items = value.is_string() ? addresses_in(text_of(value)) : value;
    if (!items.is_array()) return value;
    const auto most = member(schema, "maxItems").get<std::size_t>();
    Json list;
    for (const Json& item : items) {
      if (item.is_null() || is_blank(item)) continue;
      if (list.size() == most) {
        add_note("Only the first " + std::to_string(most) + " of " + shown(name) + " were used.");
        break;
      }
      list.push_back(item);
    }
    return list;
  }

  void add_note(const std::string& sentence) { note_ += (note_.empty() ? "" : " ") + sentence; }

  static constexpr std::size_t max_decoded_bytes = 100'000;

  Json arguments_;
  std::string note_;
};

}  // namespace devknowledge::mcp_server
