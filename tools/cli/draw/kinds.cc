#include "draw/kinds.h"

#include <algorithm>

#include "messages.h"

namespace twistate::cli {

const std::vector<Kind>& kinds() {
  static const std::vector<Kind> all = {
      {"words", {}, {}, "the generator's 32-bit outputs"},
      {"uniform", {}, {"--low", "--high"}, "from low up to high"},
      {"normal", {}, {"--mean", "--stddev"}, "Gaussian"},
      {"integers", {"--high"}, {"--low"}, "from low to high-1"},
      {"permutation", {}, {}, "0 to N-1, shuffled", true},
      {"exponential", {}, {"--rate"}, "with mean 1/rate"},
      {"bernoulli", {"--p"}, {}, "1 with probability p, else 0"},
      {"gamma", {"--shape"}, {"--scale"}, "with mean shape*scale"},
      {"poisson", {"--mean"}, {}, "counts of events"},
      {"binomial", {"--trials", "--p"}, {}, "counts of successes"},
      {"choice", {"--weights"}, {}, "indices from 0, with replacement"},
      {"sample", {"--population"}, {}, "N different indices from 0", true},
      {"beta", {"--a", "--b"}, {}, "with mean a/(a+b)"},
      {"log-uniform", {"--low", "--high"}, {}, "with a uniform logarithm"},
      {"lognormal", {}, {"--mean", "--stddev"}, "with a normal logarithm"}};
  return all;
}

std::vector<Parameter> kind_options() {
  return {{"--low", "X", "the least value (default 0)"},
          {"--high", "X", "the upper bound, which is excluded (default 1 for uniform)"},
          {"--mean", "X", "the mean (default 0); for lognormal, the logarithm's"},
          {"--stddev", "X", "the standard deviation (default 1); for lognormal, the logarithm's"},
          {"--rate", "X", "the rate (default 1)"},
          {"--p", "P", "the probability"},
          {"--shape", "X", "the shape"},
          {"--scale", "X", "the scale (default 1)"},
          {"--trials", "N", "the number of trials"},
          {"--weights", "W,W,...", "one weight for each index; they need not add up to 1"},
          {"--population", "N", "how many indices there are to take from"},
          {"--a", "X", "the first shape"},
          {"--b", "X", "the second shape"}};
}

const Kind& checked_kind(const Arguments& arguments) {
  const std::string name = arguments.text("KIND");
  // The parser has checked the name.
  const Kind& kind = *std::find_if(kinds().begin(), kinds().end(),
                                   [&](const Kind& candidate) { return candidate.name == name; });
  std::vector<std::string> taken = kind.required;
  taken.insert(taken.end(), kind.optional.begin(), kind.optional.end());
  for (const Parameter& option : kind_options()) {
    if (arguments.has(option.name) && std::count(taken.begin(), taken.end(), option.name) == 0) {
      refuse(name + " does not take " + option.name + "; it takes " +
             (taken.empty() ? "no parameters" : join(taken, " and ")));
    }
  }
  const auto missing =
      std::find_if(kind.required.begin(), kind.required.end(),
                   [&](const std::string& option) { return !arguments.has(option); });
  if (missing != kind.required.end()) refuse(name + " needs " + *missing);
  return kind;
}

}  // namespace twistate::cli
