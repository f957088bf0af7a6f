// Turns a command's definition into a CLI11 parser. The only place with CLI11, which is slow to
// compile.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "definition.h"

namespace twistate::cli {

// `words` are those after the command's name. Empty if they ask for help. Bad usage is an Error.
std::optional<Arguments> parse_arguments(const Command& command, std::vector<std::string> words);

}  // namespace twistate::cli
