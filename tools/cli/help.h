// The help, the man page and the completion scripts, all made from the command definitions.
#pragma once

#include <string>

#include "definition.h"

namespace twistate::cli {

std::string overview_help();
std::string command_help(const Command& command);
std::string man_page();

std::string bash_completion();
std::string zsh_completion();
std::string fish_completion();

}  // namespace twistate::cli
