#include "parser.h"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "messages.h"

namespace twistate::cli {
namespace {

// CLI11 reads a meaning into some values: "[a,b]" is a list, and "++" ends a command. A mark at the
// end of each hides them.
constexpr char mark = '\x1f';

void add_mark(std::string& word) {
  if (!word.starts_with('-') || word.ends_with(']') || word.ends_with(mark)) word += mark;
}

std::vector<std::string> without_marks(std::vector<std::string> values) {
  for (std::string& value : values) {
    if (value.ends_with(mark)) value.pop_back();
  }
  return values;
}

// Values stay text here: the commands read numbers that CLI11 cannot, such as 2^128.
CLI::Option* add_parameter(CLI::App& app, const Parameter& parameter) {
  const std::string names =
      parameter.short_name.empty() ? parameter.name : parameter.short_name + "," + parameter.name;
  if (parameter.is_flag()) return app.add_flag(names)->disable_flag_override();
  CLI::Option* option = app.add_option(names)->required(parameter.required);
  if (!parameter.is_positional()) return option->take_all();
  return parameter.repeats ? option->expected(1, -1)->allow_extra_args() : option;
}

void check_values(const Parameter& parameter, const std::vector<std::string>& values) {
  if (values.size() > 1 && !parameter.repeats && !parameter.is_flag()) {
    refuse(parameter.name + " is given more than once");
  }
  const std::vector<std::string>& choices = parameter.choices;
  for (const std::string& value : values) {
    if (!choices.empty() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
      refuse("unknown " + parameter.name + " " + quote(value) + "; choose from " + join(choices));
    }
    // Most likely a shell variable that was not set, which must not pass for a default.
    if (value.empty()) refuse(parameter.name + " is empty");
  }
}

}  // namespace

std::optional<Arguments> parse_arguments(const Command& command, std::vector<std::string> words) {
  CLI::App app;
  std::vector<CLI::Option*> options;
  options.reserve(command.parameters.size());
  for (const Parameter& parameter : command.parameters) {
    options.push_back(add_parameter(app, parameter));
  }
  try {
    std::reverse(words.begin(), words.end());
    std::for_each(words.begin(), words.end(), add_mark);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, mark);
    refuse(message + "; see 'twistate " + command.name + " --help'");
  }
  Arguments arguments;
  for (std::size_t i = 0; i < options.size(); ++i) {
    if (options[i]->count() == 0) continue;
    const std::vector<std::string> values = without_marks(options[i]->results());
    check_values(command.parameters[i], values);
    arguments.set(command.parameters[i].name, values);
  }
  return arguments;
}

}  // namespace twistate::cli
