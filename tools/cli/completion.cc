// Completion scripts for bash, zsh and fish.
#include <string_view>

#include "help.h"
#include "messages.h"

namespace twistate::cli {
namespace {

std::string escape(std::string_view text, std::string_view special) {
  std::string escaped;
  for (const char character : text) {
    if (special.find(character) != std::string_view::npos) escaped += '\\';
    escaped += character;
  }
  return escaped;
}

// In double quotes, which all three shells read alike.
std::string shell_word(std::string_view text) { return '"' + escape(text, "\"$") + '"'; }

std::vector<std::string> spellings_of(const Parameter& option) {
  if (option.short_name.empty()) return {option.name};
  return {option.short_name, option.name};
}

std::string bash_offer(const Parameter& parameter) {
  if (parameter.is_path) return "files=1";
  return "words=" + shell_word(join(parameter.choices, " "));
}

std::string bash_case(const Command& command) {
  std::string text = "    " + command.name + ")\n      case $previous in\n";
  std::string options = "--help";
  std::string positional = ":";
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_positional()) {
      positional = bash_offer(parameter);
      continue;
    }
    options += " " + join(spellings_of(parameter), " ");
    if (parameter.is_flag()) continue;
    text +=
        "        " + join(spellings_of(parameter), "|") + ") " + bash_offer(parameter) + " ;;\n";
  }
  return text + "        *) if [[ $current == -* ]]; then words=" + shell_word(options) +
         "; else " + positional + "; fi ;;\n      esac ;;\n";
}

std::string zsh_specification(const Parameter& parameter, const std::string& spelling) {
  const std::string action = parameter.is_path           ? "_files"
                             : parameter.choices.empty() ? " "
                                                         : "(" + join(parameter.choices, " ") + ")";
  const std::string repeat = parameter.repeats ? "*" : "";
  if (parameter.is_positional()) return repeat + ":" + parameter.name + ":" + action;
  const std::string described = repeat + spelling + "[" + escape(parameter.help, "[]:") + "]";
  return parameter.is_flag() ? described : described + ":" + parameter.value + ":" + action;
}

std::string fish_flags(const Parameter& parameter) {
  std::string flags;
  if (!parameter.is_positional()) {
    if (!parameter.short_name.empty()) flags += " -s " + parameter.short_name.substr(1);
    flags += " -l " + parameter.name.substr(2) + " -d " + shell_word(parameter.help);
    if (!parameter.is_flag()) flags += parameter.is_path ? " -r" : " -x";
  }
  if (parameter.is_path) flags += " -F";
  if (!parameter.choices.empty()) flags += " -a " + shell_word(join(parameter.choices, " "));
  return flags;
}

}  // namespace

std::string bash_completion() {
  std::string names = "--help --version";
  std::string cases;
  for (const Command& command : commands()) {
    names += " " + command.name;
    cases += bash_case(command);
  }
  return R"sh(_twistate() {
  local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]} words= files= match
  if [[ $current == = ]]; then
    current=
  elif [[ $previous == = ]]; then
    previous=${COMP_WORDS[COMP_CWORD-2]}
  fi
  if ((COMP_CWORD == 1)); then
    words=)sh" +
         shell_word(names) + "\n  else case ${COMP_WORDS[1]} in\n" + cases + R"sh(  esac fi
  COMPREPLY=()
  while IFS= read -r match; do COMPREPLY+=("$match"); done < <(
    if [[ $files ]]; then compgen -f -- "$current"; else compgen -W "$words" -- "$current"; fi)
  if [[ $files ]]; then compopt -o filenames 2>/dev/null; fi
  return 0
}
complete -F _twistate twistate
)sh";
}

std::string zsh_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : commands()) {
    names += "    " + shell_word(command.name + ":" + command.summary) + "\n";
    cases += "    " + command.name + ") _arguments \"--help[show the help]\"";
    for (const Parameter& parameter : command.parameters) {
      for (const std::string& spelling : spellings_of(parameter)) {
        cases += " \\\n      " + shell_word(zsh_specification(parameter, spelling));
      }
    }
    cases += " ;;\n";
  }
  return "#compdef twistate\n_twistate() {\n  local -a names=(\n" + names + R"sh(  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
)sh" + cases +
         R"sh(  esac
}
if [[ $funcstack[1] == _twistate ]]; then _twistate "$@"; else compdef _twistate twistate; fi
)sh";
}

std::string fish_completion() {
  std::string script =
      "complete -c twistate -f\n"
      "complete -c twistate -l help -d \"show the help\"\n"
      "complete -c twistate -n __fish_use_subcommand -l version -d \"show the version\"\n";
  for (const Command& command : commands()) {
    script += "complete -c twistate -n __fish_use_subcommand -a " + command.name + " -d " +
              shell_word(command.summary) + "\n";
    for (const Parameter& parameter : command.parameters) {
      const std::string flags = fish_flags(parameter);
      if (flags.empty()) continue;
      script += "complete -c twistate -n \"__fish_seen_subcommand_from " + command.name + "\"" +
                flags + "\n";
    }
  }
  return script;
}

}  // namespace twistate::cli
