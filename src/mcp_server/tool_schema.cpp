#include "tool_schema.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <variant>

#include "argument_repair.hpp"
#include "devknowledge/query.hpp"

namespace devknowledge::mcp_server {
namespace {

using TextField = std::string ToolCall::*;
using ListField = std::vector<std::string> ToolCall::*;
using CountField = std::optional<std::size_t> ToolCall::*;
using FlagField = bool ToolCall::*;

struct Shape {
  const char* name;
  std::variant<TextField, ListField, CountField, FlagField> field;
  std::size_t least = 0;  // Of a count, or of the items in a list.
  std::size_t most = 0;
};

const Shape& shape_of(const Parameter& parameter) {
  // In the order of Argument.
  static const std::array<Shape, 9> shapes{
      {{"query", &ToolCall::query},
       {"names", &ToolCall::names, 1, max_batch_names},
       {"sources", &ToolCall::sources, 0, 20},
       {"section", &ToolCall::section},
       {"limit", &ToolCall::limit, 1, 20},
       {"offset", &ToolCall::offset, 0, 1'000'000'000},
       {"max_bytes", &ToolCall::max_bytes, least_reply_bytes, 1'000'000'000},
       {"language", &ToolCall::language},
       {"outline", &ToolCall::outline}}};
  return shapes.at(static_cast<std::size_t>(parameter.argument));
}

const char* name_of(const ToolSpec& tool) {
  constexpr std::array names{"search_documents", "get_documents", "answer_query"};
  return names.at(static_cast<std::size_t>(tool.name));
}

Json schema_of(const Shape& shape) {
  if (std::holds_alternative<TextField>(shape.field)) return {{"type", "string"}};
  if (std::holds_alternative<FlagField>(shape.field)) return {{"type", "boolean"}};
  if (std::holds_alternative<CountField>(shape.field)) {
    return {{"type", "integer"}, {"minimum", shape.least}, {"maximum", shape.most}};
  }
  return {{"type", "array"},
          {"items", {{"type", "string"}}},
          {"minItems", shape.least},
          {"maxItems", shape.most}};
}

Json properties_of(const ToolSpec& tool) {
  Json properties;
  for (const Parameter& parameter : tool.parameters) {
    Json& property = properties[shape_of(parameter).name];
    property = schema_of(shape_of(parameter));
    property["description"] = parameter.description;
  }
  return properties;
}

Status mistake(std::string message) { return {StatusCode::InvalidArgument, std::move(message)}; }

Status read_argument(const Shape& shape, const Json& value, ToolCall& call) {
  const std::string must_be = std::string("The argument \"") + shape.name + "\" must be ";
  const std::string range = std::to_string(shape.least) + " to " + std::to_string(shape.most);
  const auto in_range = [&shape](double number) {
    return number >= static_cast<double>(shape.least) && number <= static_cast<double>(shape.most);
  };
  if (const auto* text = std::get_if<TextField>(&shape.field)) {
    if (!value.is_string()) return mistake(must_be + "a string.");
    call.*(*text) = text_of(value);
  } else if (const auto* flag = std::get_if<FlagField>(&shape.field)) {
    if (!value.is_boolean()) return mistake(must_be + "true or false.");
    call.*(*flag) = value.get<bool>();
  } else if (const auto* count = std::get_if<CountField>(&shape.field)) {
    const double number = value.is_number() ? value.get<double>() : -1;
    if (!in_range(number) || number != std::floor(number)) {
      return mistake(must_be + "a whole number from " + range + '.');
    }
    call.*(*count) = static_cast<std::size_t>(number);
  } else {
    const auto is_text = [](const Json& item) { return item.is_string(); };
    if (!value.is_array() || !in_range(static_cast<double>(value.size())) ||
        !std::all_of(value.begin(), value.end(), is_text)) {
      return mistake(must_be + "a list of " + range + " strings.");
    }
    value.get_to(call.*std::get<ListField>(shape.field));
  }
  return {};
}

Result<ToolCall> read_arguments(const ToolSpec& tool, const Json& arguments) {
  std::vector<std::string> known;
  known.reserve(tool.parameters.size());
  for (const Parameter& parameter : tool.parameters) known.emplace_back(shape_of(parameter).name);
  const std::string takes = " The tool takes " + dump(known) + '.';
  if (!arguments.is_object() && !arguments.is_null()) {
    return mistake("The arguments must be a JSON object." + takes);
  }
  if (member(arguments, known.front()).is_null()) {
    return mistake("The argument " + shown(known.front()) + " is missing or empty." + takes);
  }
  ToolCall call{.tool = tool.name};
  for (const Parameter& parameter : tool.parameters) {
    const Shape& shape = shape_of(parameter);
    const Json& value = member(arguments, shape.name);
    if (value.is_null()) continue;
    if (Status status = read_argument(shape, value, call); !status.ok()) return status;
  }
  for (auto given = arguments.begin(); given != arguments.end(); ++given) {
    if (std::find(known.begin(), known.end(), given.key()) != known.end()) continue;
    return mistake("There is no argument " + shown(given.key()) + '.' + takes);
  }
  return call;
}

Result<ToolCall> read_repaired_arguments(const ToolSpec& tool, const Json& arguments) {
  const ArgumentRepair repair(properties_of(tool), arguments);
  Result<ToolCall> call = read_arguments(tool, repair.arguments());
  if (call) call->note = repair.note();
  return call;
}

}  // namespace

Json describe_tools(const ServerSpec& server) {
  Json tools = Json::array();
  for (const ToolSpec& tool : server.tools) {
    const Json schema{{"type", "object"},
                      {"properties", properties_of(tool)},
                      {"required", Json::array({shape_of(tool.parameters.front()).name})}};
    tools.push_back({{"name", name_of(tool)},
                     {"description", tool.description},
                     {"inputSchema", schema},
                     {"annotations", {{"readOnlyHint", true}, {"idempotentHint", true}}}});
  }
  return tools;
}

Result<ToolCall> read_tool_call(const ServerSpec& server, const Json& params) {
  const std::string name = text_of(member(params, "name"));
  const Json& arguments = member(params, "arguments");
  for (const ToolSpec& tool : server.tools) {
    if (name != name_of(tool)) continue;
    return server.serves_models ? read_repaired_arguments(tool, arguments)
                                : read_arguments(tool, arguments);
  }
  return Status(StatusCode::NotFound, "Unknown tool: " + shown(name));
}

}  // namespace devknowledge::mcp_server
