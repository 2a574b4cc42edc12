// Under its own name, the linker could swap this copy for a program's of another version or with
// other settings.
#define nlohmann devknowledge_nlohmann

#include <nlohmann/json.hpp>
#include <utility>
#include <vector>

#include "devknowledge/detail/json_value.hpp"

namespace devknowledge::detail {
namespace {

using Foreign = nlohmann::json;

// Receives nlohmann's SAX events.
class TreeBuilder {
 public:
  bool null() { return add({}); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) {
    return std::in_range<std::int64_t>(value) ? add(static_cast<std::int64_t>(value))
                                              : add(static_cast<double>(value));
  }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(std::string& value) { return add(std::string_view(value)); }
  static bool binary(Foreign::binary_t& /*value*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(Json::Object()); }
  bool start_array(std::size_t /*size*/) { return open(Json::Array()); }
  bool end_object() { return end_array(); }
  bool end_array() {
    open_.pop_back();
    return true;
  }
  bool key(std::string& name) {
    open_.back()->as<Json::Object>()->push_back({name, {}});
    return true;
  }
  bool parse_error(std::size_t position, const std::string& /*token*/,
                   const Foreign::exception& /*error*/) {
    error_ =
        bad_reply("is not valid JSON, or is cut off, at byte " + std::to_string(position) + '.');
    return false;
  }

  Result<Json> result() && {
    if (!error_.ok()) return error_;
    return std::move(root_);
  }

 private:
  bool add(Json value) {
    if (++values_ > max_json_values) return refuse(max_json_values, "values");
    if (open_.empty()) {
      last_ = &root_;
    } else if (auto* items = open_.back()->as<Json::Array>()) {
      last_ = &items->emplace_back();
    } else {
      last_ = &open_.back()->as<Json::Object>()->back().value;
    }
    *last_ = std::move(value);
    return true;
  }

  bool open(Json container) {
    if (open_.size() == max_json_depth) return refuse(max_json_depth, "levels of nesting");
    if (!add(std::move(container))) return false;
    open_.push_back(last_);
    return true;
  }

  bool refuse(std::size_t limit, const std::string& what) {
    error_ = reply_over_limit("has more than " + std::to_string(limit) + ' ' + what + '.');
    return false;
  }

  Json root_;
  Json* last_ = nullptr;
  std::vector<Json*> open_;
  std::size_t values_ = 0;
  Status error_;
};

void write(const Foreign& scalar, std::string& out) {
  out += scalar.dump(-1, ' ', false, Foreign::error_handler_t::replace);
}

// Containers are written here because nlohmann's would sort the members or search them.
void write_tree(const Json& json, std::string& out) {
  if (const auto* members = json.as<Json::Object>()) {
    out += '{';
    for (const Json::Member& member : *members) {
      if (&member != members->data()) out += ',';
      write(member.name, out);
      write_tree(member.value, out += ':');
    }
    out += '}';
  } else if (const auto* items = json.as<Json::Array>()) {
    out += '[';
    for (const Json& item : *items) write_tree(item, out += &item != items->data() ? "," : "");
    out += ']';
  } else if (const auto* text = json.as<std::string>()) {
    write(*text, out);
  } else if (const auto* whole = json.as<std::int64_t>()) {
    write(*whole, out);
  } else if (const auto* real = json.as<double>()) {
    write(*real, out);
  } else {
    out += json.is_null() ? "null" : json.is_true() ? "true" : "false";
  }
}

}  // namespace

Result<Json> parse_json_portably(std::string_view text) {
  if (trim(text).empty()) return bad_reply("is empty.");
  // nlohmann would take a NUL for the end of the text.
  if (text.find('\0') != std::string_view::npos) return bad_reply("is not text.");
  TreeBuilder builder;
  Foreign::sax_parse(text.data(), text.data() + text.size(), &builder);
  return std::move(builder).result();
}

#ifndef DEVKNOWLEDGE_WITH_SIMDJSON
Result<Json> parse_json(const std::string& text) { return parse_json_portably(text); }
#endif

std::string dump_json(const Json& value) {
  std::string text;
  write_tree(value, text);
  return text;
}

}  // namespace devknowledge::detail
