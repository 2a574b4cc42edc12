#pragma once

#include <CLI/CLI.hpp>

#include <chrono>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "devknowledge/time.hpp"

// Options whose values have a type, each with an error that says what it takes.
namespace devknowledge::tool {

template <class Enum>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Enum& target,
                        const std::vector<std::pair<std::string, Enum>>& choices,
                        const std::string& help) {
  std::string list;
  for (const auto& choice : choices) list += (list.empty() ? "" : "|") + choice.first;
  const auto choose = [=, &target](const std::string& word) {
    for (const auto& [text, value] : choices) {
      if (text != word) continue;
      target = value;
      return;
    }
    throw CLI::ValidationError(name + " takes " + list + ", not \"" + word + '"');
  };
  return app.add_option_function<std::string>(name, choose, help)->type_name(list);
}

template <class Target>
CLI::Option* add_time(CLI::App& app, const std::string& name, Target& target,
                      const std::string& help) {
  const auto read = [name, &target](const std::string& text) {
    const std::map<std::string, double> units{
        {"", 1}, {"ms", .001}, {"s", 1}, {"m", 60}, {"h", 3600}};
    char* end = nullptr;
    const double count = std::strtod(text.c_str(), &end);
    const auto unit = units.find(end);
    if (unit == units.end() || !(count > 0 && count * unit->second < 1e9)) {
      throw CLI::ValidationError(name + " takes a time such as 500ms, 30s or 5m, not \"" + text +
                                 '"');
    }
    target = std::chrono::round<Duration>(std::chrono::duration<double>(count * unit->second));
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("TIME");
}

template <class Target>
CLI::Option* add_number(CLI::App& app, const std::string& name, Target& target, int least, int most,
                        const std::string& help) {
  return app.add_option(name, target, help)
      ->check(CLI::Range(least, most).description(""))
      ->type_name("N");
}

inline CLI::Option* add_list(CLI::App& app, const std::string& name,
                             std::vector<std::string>& target, const std::string& help) {
  return app.add_option(name, target, help)
      ->expected(1)
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

}  // namespace devknowledge::tool
