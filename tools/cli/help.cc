// The help and the man page: the same content, laid out for a terminal and in roff.
#include "help.h"

#include <algorithm>
#include <string_view>

#include "messages.h"
#include "twistate/version.h"

namespace twistate::cli {
namespace {

constexpr std::size_t line_width = 80;
constexpr std::size_t widest_term = 24;

constexpr const char* purpose =
    "save, convert, move, compare and draw from Mersenne Twister states";
constexpr const char* conventions =
    "A FILE may be in any known format, which is detected from its bytes; - is standard input. "
    "Results go to standard output or -o FILE, and messages to standard error. Whole numbers may "
    "be written as 1e9, 2^40 or 0xff.";

std::vector<Table> general_tables() {
  return {
      {"Exit status",
       {{"0", "done, or no difference"}, {"1", "diff or audit found something"}, {"2", "error"}}},
      {"Environment", {{"TWISTATE_KERNEL", "the SIMD kernel to use; see twistate kernels"}}}};
}

std::string usage_of(const Parameter& parameter, const std::string& name) {
  if (parameter.is_positional()) return name + (parameter.repeats ? "..." : "");
  return parameter.is_flag() ? name : name + " " + parameter.value;
}

std::string usage_of(const Command& command) {
  std::string usage = "twistate " + command.name;
  bool has_options = false;
  for (const Parameter& parameter : command.parameters) {
    const std::string& name = parameter.short_name.empty() ? parameter.name : parameter.short_name;
    if (parameter.required) {
      usage += " " + usage_of(parameter, name);
    } else if (parameter.is_positional()) {
      usage += " [" + name + "]";
    } else {
      has_options = true;
    }
  }
  return usage + (has_options ? " [OPTIONS]" : "");
}

std::vector<Table> tables_of(const Command& command) {
  Table positionals{"Arguments", {}};
  Table options{"Options", {}};
  for (const Parameter& parameter : command.parameters) {
    const std::string prefix = parameter.short_name.empty() ? "" : parameter.short_name + ", ";
    const std::string choices = parameter.choices.empty() ? "" : ": " + join(parameter.choices);
    (parameter.is_positional() ? positionals : options)
        .rows.push_back({prefix + usage_of(parameter, parameter.name), parameter.help + choices});
  }
  std::vector<Table> tables{positionals, options};
  tables.insert(tables.end(), command.tables.begin(), command.tables.end());
  std::erase_if(tables, [](const Table& table) { return table.rows.empty(); });
  return tables;
}

// Breaks `text` into lines, for a cursor that stands in column `indent`.
std::string wrap(std::string_view text, std::size_t indent) {
  std::string lines;
  while (indent + text.size() > line_width) {
    const std::size_t space = text.rfind(' ', line_width - indent);
    if (space == std::string_view::npos) break;
    lines.append(text.substr(0, space)).append("\n").append(indent, ' ');
    text.remove_prefix(space + 1);
  }
  return lines.append(text).append("\n");
}

std::string plain_tables(const std::vector<Table>& tables) {
  std::string text;
  for (const Table& table : tables) {
    std::size_t width = 0;
    for (const Row& row : table.rows) {
      if (row.term.size() <= widest_term) width = std::max(width, row.term.size());
    }
    text += "\n" + table.title + ":\n";
    for (const auto& [term, meaning] : table.rows) {
      text += "  " + term;
      if (term.size() > width) text += "\n  ";
      text.append(term.size() > width ? width + 2 : width + 2 - term.size(), ' ');
      text += wrap(meaning, width + 4);
    }
  }
  return text;
}

std::string roff_line(std::string_view text) {
  std::string line = "\\&";
  for (const char character : text) {
    switch (character) {
      case '\\':
        line += "\\e";
        break;
      case '-':
        line += "\\-";
        break;
      case '\'':
        line += "\\(aq";
        break;
      case '^':
        line += "\\(ha";
        break;
      default:
        line += character;
    }
  }
  return line + "\n";
}

std::string roff_rows(const Table& table) {
  std::string text;
  for (const Row& row : table.rows) {
    text += ".TP\n.B " + roff_line(row.term) + roff_line(row.meaning);
  }
  return text;
}

std::string description_of(const Command& command) {
  return command.summary + "." + (command.details.empty() ? "" : " " + command.details);
}

}  // namespace

std::string overview_help() {
  Table list{"Commands", {}};
  for (const Command& command : commands()) list.rows.push_back({command.name, command.summary});
  return "twistate: " + std::string(purpose) +
         "\n\nUsage: twistate COMMAND [ARGUMENTS]\n       twistate --version\n" +
         plain_tables({list}) + "\n" + wrap(conventions, 0) + plain_tables(general_tables()) +
         "\n'twistate COMMAND --help' has each command's options and examples.\n";
}

std::string command_help(const Command& command) {
  std::vector<Table> tables = tables_of(command);
  if (std::ranges::count(tables, "Exit status", &Table::title) == 0)
    tables.push_back({"Exit status", {{"0", "done"}, {"2", "error"}}});
  return "Usage: " + usage_of(command) + "\n\n" + wrap(description_of(command), 0) +
         plain_tables(tables) + "\nExamples:\n  " + join(command.examples, "\n  ") + "\n";
}

std::string man_page() {
  std::string page = R"(.TH TWISTATE 1 "" "twistate )" + std::string(version()) +
                     "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\ntwistate \\- " + purpose +
                     "\n.SH SYNOPSIS\n.nf\n";
  for (const Command& command : commands()) page += roff_line(usage_of(command));
  page += roff_line("twistate --version");
  page += ".fi\n.SH DESCRIPTION\n" + roff_line(conventions) + ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    page += ".SS " + roff_line(usage_of(command)) + roff_line(description_of(command));
    for (const Table& table : tables_of(command)) {
      page += ".PP\n" + table.title + ":\n.RS 2\n" + roff_rows(table) + ".RE\n";
    }
    page += ".PP\nExamples:\n.RS 2\n.nf\n";
    for (const std::string& example : command.examples) page += roff_line(example);
    page += ".fi\n.RE\n";
  }
  for (Table& table : general_tables()) {
    for (char& letter : table.title) {
      if (letter >= 'a' && letter <= 'z') letter = static_cast<char>(letter - 'a' + 'A');
    }
    page += ".SH " + table.title + "\n" + roff_rows(table);
  }
  return page;
}

}  // namespace twistate::cli
