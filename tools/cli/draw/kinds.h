// The KINDs of draw, and the parameters that each takes in every dialect.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "arguments.h"
#include "definition.h"

namespace twistate::cli {

struct KindOption {
  std::string name;
  std::optional<double> fallback{};                                  // none if it is required
  std::optional<std::pair<WideInteger, WideInteger>> whole_range{};  // none if it is real
  bool is_list = false;                                              // of reals
};

struct Kind {
  std::string name;
  std::vector<KindOption> options;  // in the order of a call's parameters
  std::string help;
  bool drawn_whole = false;  // its values depend on one another, so all are held in memory
  std::string row_option{};  // if it draws rows, the option that is their length, or is as long

  [[nodiscard]] std::vector<std::string> option_names(bool required) const;
};

const std::vector<Kind>& kinds();
const Kind& kind_named(std::string_view name);

// The options that set a KIND's parameters.
std::vector<Parameter> kind_options();

// The KIND that was asked for. Throws if it lacks a parameter or is given another KIND's.
const Kind& checked_kind(const Arguments& arguments);

}  // namespace twistate::cli
