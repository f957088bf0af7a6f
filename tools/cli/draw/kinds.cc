#include "draw/kinds.h"

#include <algorithm>
#include <cstdint>

#include "messages.h"

namespace twistate::cli {

std::vector<std::string> Kind::option_names(bool required) const {
  std::vector<std::string> names;
  for (const KindOption& option : options) {
    if (option.fallback.has_value() != required) names.push_back(option.name);
  }
  return names;
}

const std::vector<Kind>& kinds() {
  constexpr WideInteger top = WideInteger{1} << 63;
  constexpr std::pair ends(-top, 2 * top);
  const KindOption trials{"--trials", {}, {{-top, top - 1}}};
  const KindOption dimensions{"--dimensions", {}, {{1, PTRDIFF_MAX}}};
  const auto list = [](const char* name) { return KindOption{.name = name, .is_list = true}; };
  static const std::vector<Kind> all = {
      {"words", {}, "the engine's outputs, of 32 or 64 bits"},
      {"uniform", {{"--low", 0}, {"--high", 1}}, "from low up to high"},
      {"normal", {{"--mean", 0}, {"--stddev", 1}}, "Gaussian"},
      {"integers", {{"--low", 0, ends}, {"--high", {}, ends}}, "from low to high-1"},
      {"permutation", {}, "0 to N-1, shuffled", true},
      {"exponential", {{"--rate", 1}}, "with mean 1/rate"},
      {"bernoulli", {{"--p"}}, "1 with probability p, else 0"},
      {"gamma", {{"--shape"}, {"--scale", 1}}, "with mean shape*scale"},
      {"poisson", {{"--mean"}}, "counts of events"},
      {"binomial", {trials, {"--p"}}, "counts of successes"},
      {"choice", {list("--weights")}, "indices from 0, with replacement"},
      {"sample", {{"--population", {}, {{0, top - 1}}}}, "N different indices from 0", true},
      {"beta", {{"--a"}, {"--b"}}, "with mean a/(a+b)"},
      {"log-uniform", {{"--low"}, {"--high"}}, "with a uniform logarithm"},
      {"lognormal", {{"--mean", 0}, {"--stddev", 1}}, "with a normal logarithm"},
      {"truncated-normal",
       {{"--low"}, {"--high"}, {"--mean", 0}, {"--stddev", 1}},
       "Gaussian, within bounds"},
      {"weibull", {{"--shape"}, {"--scale", 1}}, "scale*exponential^(1/shape)"},
      {"chi-squared", {{"--degrees"}}, "with mean degrees"},
      {"student-t", {{"--degrees"}}, "Student's t"},
      {"laplace", {{"--mean", 0}, {"--scale", 1}}, "exponential on both sides of the mean"},
      {"triangular", {{"--low"}, {"--mode"}, {"--high"}}, "from low to high, with a peak at mode"},
      {"geometric", {{"--p"}}, "failures before the first success; in NumPy, 1 more"},
      {"negative-binomial", {{"--successes"}, {"--p"}}, "failures before that many successes"},
      {"multinomial", {trials, list("--weights")}, "rows of counts", false, "--weights"},
      {"dirichlet", {list("--concentrations")}, "rows of shares", false, "--concentrations"},
      {"multivariate-normal",
       {list("--mean"), list("--covariance")},
       "Gaussian rows",
       false,
       "--mean"},
      {"on-sphere", {dimensions}, "unit vectors", false, "--dimensions"}};
  return all;
}

const Kind& kind_named(std::string_view name) {
  const auto kind = std::ranges::find(kinds(), name, &Kind::name);
  if (kind == kinds().end()) refuse("there is no kind " + quote(name));
  return *kind;
}

std::vector<Parameter> kind_options() {
  return {
      {"--low", "X", "the least value (default 0)"},
      {"--high", "X", "the upper bound, excluded but in truncated-normal (default 1 for uniform)"},
      {"--mean", "X", "the mean (default 0), or for rows a list; for lognormal, the logarithm's"},
      {"--stddev", "X", "the standard deviation (default 1); for lognormal, the logarithm's"},
      {"--mode", "X", "the most likely value"},
      {"--rate", "X", "the rate (default 1)"},
      {"--p", "P", "the probability"},
      {"--shape", "X", "the shape"},
      {"--scale", "X", "the scale (default 1)"},
      {"--trials", "N", "the number of trials"},
      {"--weights", "W,W,...", "one weight for each index; they need not add up to 1"},
      {"--population", "N", "how many indices there are to take from"},
      {"--a", "X", "the first shape"},
      {"--b", "X", "the second shape"},
      {"--degrees", "X", "the degrees of freedom"},
      {"--successes", "X", "the number of successes, which need not be whole"},
      {"--concentrations", "X,X,...", "one for each share"},
      {"--covariance", "X,X,...", "the whole matrix, row by row"},
      {"--dimensions", "N", "the number of coordinates"}};
}

const Kind& checked_kind(const Arguments& arguments) {
  const std::string name = arguments.text("KIND");
  const Kind& kind = kind_named(name);
  const std::vector<std::string> required = kind.option_names(true);
  std::vector<std::string> taken = kind.option_names(false);
  taken.insert(taken.begin(), required.begin(), required.end());
  for (const Parameter& option : kind_options()) {
    if (arguments.has(option.name) && std::count(taken.begin(), taken.end(), option.name) == 0) {
      refuse(name + " does not take " + option.name + "; it takes " +
             (taken.empty() ? "no parameters" : join(taken, " and ")));
    }
  }
  const auto missing = std::ranges::find_if(
      required, [&](const std::string& option) { return !arguments.has(option); });
  if (missing != required.end()) refuse(name + " needs " + *missing);
  return kind;
}

}  // namespace twistate::cli
