#include "manuals.hpp"

#include <vector>

#include "devknowledge/version.hpp"

namespace devknowledge::tool {
namespace {

using CLI::detail::find_and_replace;

std::vector<const CLI::App*> commands_of(const CLI::App& app) { return app.get_subcommands({}); }

std::vector<const CLI::Option*> options_of(const CLI::App& command) {
  return command.get_options(
      [](const CLI::Option* option) { return !option->get_group().empty(); });
}

std::vector<std::string> spellings(const CLI::Option& option) {
  std::vector<std::string> all;
  for (const std::string& name : option.get_snames()) all.push_back('-' + name);
  for (const std::string& name : option.get_lnames()) all.push_back("--" + name);
  return all;
}

bool takes_value(const CLI::Option& option) {
  return option.get_type_size() > 0 && option.get_expected() > 0;
}

bool takes_path(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type.starts_with("FILE") || type.starts_with("DIR") || type.find("PATH|") != type.npos;
}

// The words of a type such as "text|json", with spaces between them.
std::string choices(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  return type.find('|') == type.npos || takes_path(option) ? "" : find_and_replace(type, "|", " ");
}

std::string roff(const std::string& text) {
  return "\\&" + find_and_replace(find_and_replace(text, "\\", "\\e"), "-", "\\-") + '\n';
}

std::string man_entry(const CLI::Option& option) {
  std::string term =
      option.nonpositional() ? CLI::detail::join(spellings(option), ", ") : option.get_name();
  if (takes_value(option)) term += ' ' + option.get_type_name();
  return ".TP\n.B " + roff(term) + roff(option.get_description());
}

std::string man_page(const CLI::App& app) {
  const auto is_common = [](const CLI::Option* option) {
    return option->get_group() == "Common options";
  };
  std::string page = ".TH DEVKNOWLEDGE 1 \"\" \"devknowledge " + std::string(version) + "\"\n" +
                     ".SH NAME\ndevknowledge \\- " + app.get_description() +
                     "\n.SH SYNOPSIS\n.B devknowledge\nCOMMAND [OPTIONS]\n.SH DESCRIPTION\n.nf\n" +
                     roff(app.get_footer()) + ".fi\n.SH COMMANDS\n";
  for (const CLI::App* command : commands_of(app)) {
    page += ".SS " + command->get_name() + '\n' + roff(command->get_description() + '.');
    for (const CLI::Option* option : options_of(*command)) {
      if (!is_common(option) && option != command->get_help_ptr()) page += man_entry(*option);
    }
  }
  page += ".SH COMMON OPTIONS\n";
  for (const CLI::Option* option : commands_of(app).front()->get_options(is_common)) {
    page += man_entry(*option);
  }
  return page;
}

std::string bash_case(const std::string& command, const std::string& previous_word,
                      const std::string& words) {
  return "    " + command + ':' + previous_word + ") words='" + words + "' ;;\n";
}

std::string bash_completion(const CLI::App& app) {
  std::string command_names;
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    const std::string& name = command->get_name();
    command_names += name + ' ';
    std::string words;
    for (const CLI::Option* option : options_of(*command)) {
      if (!option->nonpositional()) words += choices(*option) + ' ';
      for (const std::string& spelling : spellings(*option)) {
        words += spelling + ' ';
        if (!takes_value(*option)) continue;
        cases += bash_case(name, spelling, choices(*option));
      }
    }
    cases += bash_case(name, "*", words);
  }
  return "_devknowledge() {\n  local words\n  case ${COMP_WORDS[1]}:$3 in\n" + cases +
         "  esac\n  ((COMP_CWORD > 1)) || words='" + command_names +
         "'\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")\n}\n"
         "complete -o default -F _devknowledge devknowledge\n";
}

std::string zsh_text(std::string text) {
  for (const char special : {'[', ']', ':'}) {
    text = find_and_replace(text, {special}, {'\\', special});
  }
  return find_and_replace(text, "'", "'\\''");
}

std::string zsh_arguments(const CLI::App& command) {
  std::string specs;
  for (const CLI::Option* option : options_of(command)) {
    const std::string words = choices(*option);
    const std::string action = takes_path(*option) ? "_files"
                               : words.empty()     ? " "
                                                   : '(' + words + ')';
    if (!option->nonpositional()) {
      specs += " \\\n      '*:" + option->get_name() + ':' + action + '\'';
    }
    for (const std::string& spelling : spellings(*option)) {
      specs += " \\\n      '*" + spelling + '[' + zsh_text(option->get_description()) + ']' +
               (takes_value(*option) ? ":value:" + action : "") + '\'';
    }
  }
  return specs;
}

std::string zsh_completion(const CLI::App& app) {
  std::string commands;
  std::string cases;
  for (const CLI::App* command : commands_of(app)) {
    commands += "  '" + command->get_name() + ':' + zsh_text(command->get_description()) + "'\n";
    cases += "    " + command->get_name() + ") _arguments" + zsh_arguments(*command) + " ;;\n";
  }
  return "#compdef devknowledge\nlocal -a known=(\n" + commands +
         ")\nif ((CURRENT == 2)); then\n  _describe command known\nelse\n  shift words\n"
         "  ((CURRENT--))\n  case $words[1] in\n" +
         cases + "  esac\nfi\n";
}

}  // namespace

std::string write_manual(const CLI::App& app, Manual kind) {
  if (kind == Manual::ManPage) return man_page(app);
  return kind == Manual::Bash ? bash_completion(app) : zsh_completion(app);
}

}  // namespace devknowledge::tool
