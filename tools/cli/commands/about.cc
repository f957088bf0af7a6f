// The commands that describe twistate itself: kernels, completion, man and help.
#include <algorithm>

#include "commands/commands.h"
#include "help.h"
#include "json_text.h"
#include "output.h"
#include "twistate/kernels.h"

namespace twistate::cli {
namespace {

Exit run_kernels(const Arguments& arguments) {
  std::string text;
  std::vector<std::string> objects;
  for (const Kernel& kernel : kernels()) {
    const bool active = kernel.name == active_kernel().name;
    std::string column(kernel.name);
    column.resize(std::max<std::size_t>(column.size() + 1, 12), ' ');
    text += column + (active ? "in use" : kernel.supported ? "runs here" : "not supported") + "\n";
    objects.push_back(json_object({{"name", json_string(kernel.name)},
                                   {"supported", json_bool(kernel.supported)},
                                   {"active", json_bool(active)}}));
  }
  print_result(arguments,
               arguments.has("--json") ? json_array(objects, JsonLayout::outermost) : text);
  return Exit::done;
}

Exit run_completion(const Arguments& arguments) {
  const std::string shell = arguments.text("SHELL");
  print_result(arguments, shell == "bash"  ? bash_completion()
                          : shell == "zsh" ? zsh_completion()
                                           : fish_completion());
  return Exit::done;
}

Exit run_man(const Arguments& arguments) {
  print_result(arguments, man_page());
  return Exit::done;
}

Exit run_help(const Arguments& arguments) {
  print_result(arguments, arguments.has("COMMAND")
                              ? command_help(find_command(arguments.text("COMMAND")))
                              : overview_help());
  return Exit::done;
}

}  // namespace

Command kernels_command() {
  return {.name = "kernels",
          .summary = "List the SIMD kernels, best first",
          .details = "All give the same bits. TWISTATE_KERNEL=NAME forces one.",
          .parameters = {json_flag(), output_option()},
          .examples = {"twistate kernels --json"},
          .run = run_kernels};
}

Command completion_command() {
  return {.name = "completion",
          .summary = "Write a shell's completion script",
          .parameters = {{.name = "SHELL",
                          .help = "which shell",
                          .choices = {"bash", "zsh", "fish"},
                          .required = true},
                         output_option()},
          .examples = {"source <(twistate completion bash)"},
          .run = run_completion};
}

Command man_command() {
  return {.name = "man",
          .summary = "Write the man page",
          .parameters = {output_option()},
          .examples = {"twistate man -o twistate.1"},
          .run = run_man};
}

Command help_command(const std::vector<Command>& others) {
  Parameter topic{.name = "COMMAND", .help = "which command"};
  for (const Command& command : others) topic.choices.push_back(command.name);
  topic.choices.emplace_back("help");
  return {.name = "help",
          .summary = "Show the help for a command",
          .parameters = {topic},
          .examples = {"twistate help draw"},
          .run = run_help};
}

}  // namespace twistate::cli
