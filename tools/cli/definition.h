// What a command is. The parser, the help, the man page and shell completion all read this.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace twistate::cli {

class Arguments;

enum class Exit { done = 0, found_something = 1, error = 2 };

struct Parameter {
  std::string name;     // "--seed", or "FILE" for a positional one
  std::string value{};  // "S" in "--seed S"; empty for a flag or a positional parameter
  std::string help{};
  std::vector<std::string> choices{};
  std::string short_name{};  // "-o"
  bool required = false;
  bool repeats = false;
  bool is_path = false;

  [[nodiscard]] bool is_positional() const { return !name.starts_with('-'); }
  [[nodiscard]] bool is_flag() const { return !is_positional() && value.empty(); }
};

// A line of a two-column table.
struct Row {
  std::string term;
  std::string meaning;
};

struct Table {
  std::string title;
  std::vector<Row> rows;
};

struct Command {
  std::string name;
  std::string summary;
  std::string details{};
  std::vector<Parameter> parameters{};
  std::vector<Table> tables{};
  std::vector<std::string> examples{};
  Exit (*run)(const Arguments& arguments) = nullptr;
};

// Every command, in the order of the help.
const std::vector<Command>& commands();

// An unknown name is an Error that lists the commands.
const Command& find_command(std::string_view name);

}  // namespace twistate::cli
