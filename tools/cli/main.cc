// The twistate command: finds the command, runs it, and turns every failure into exit code 2.
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "definition.h"
#include "help.h"
#include "messages.h"
#include "output.h"
#include "parser.h"
#include "twistate/kernels.h"
#include "twistate/version.h"

namespace twistate::cli {
namespace {

Exit print(const std::string& text) {
  print_result({}, text);
  return Exit::done;
}

Exit run(const std::vector<std::string>& words) {
  if (words.empty()) {
    std::fputs(overview_help().c_str(), stderr);
    return Exit::error;
  }
  if (words[0] == "--help" || words[0] == "-h") return print(overview_help());
  if (words[0] == "--version") return print("twistate " + std::string(version()) + "\n");
  const Command& command = find_command(words[0]);
  const std::optional<Arguments> arguments =
      parse_arguments(command, {words.begin() + 1, words.end()});
  if (!arguments) return print(command_help(command));
  // A bad TWISTATE_KERNEL fails here, where no file can be blamed for it.
  active_kernel();
  const ProgressWatcher watcher([](const ProgressReport& report) {
    check_interrupt();
    show_task(report);
  });
  return command.run(*arguments);
}

Exit run_and_report(int argc, char** argv) {
  try {
    return run({argv + 1, argv + argc});
  } catch (const PipeClosed&) {
    return Exit::done;
  } catch (const Interrupted&) {
    return Exit::error;
  } catch (const std::bad_alloc&) {
    report_error("out of memory");
  } catch (const std::exception& error) {
    report_error(error.what());
  }
  return Exit::error;
}

}  // namespace
}  // namespace twistate::cli

int main(int argc, char** argv) {
  using namespace twistate::cli;
  handle_output_signals();
  const Exit status = run_and_report(argc, argv);
  end_tasks();
  obey_interrupt();
  return static_cast<int>(status);
}
