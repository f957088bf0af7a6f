// The KINDs of draw, and the parameters that each takes in every dialect.
#pragma once

#include <string>
#include <vector>

#include "arguments.h"
#include "definition.h"

namespace twistate::cli {

struct Kind {
  std::string name;
  std::vector<std::string> required;
  std::vector<std::string> optional;
  std::string help;
  bool drawn_whole = false;  // its values depend on one another, so all are held in memory
};

const std::vector<Kind>& kinds();

// The options that set a KIND's parameters.
std::vector<Parameter> kind_options();

// The KIND that was asked for. Throws if it lacks a parameter or is given another KIND's.
const Kind& checked_kind(const Arguments& arguments);

}  // namespace twistate::cli
