#include "seeds.h"

#include <cstdint>
#include <limits>
#include <string_view>

#include "messages.h"
#include "twistate/cpython.h"
#include "twistate/engine.h"
#include "twistate/numpy.h"
#include "twistate/pytorch.h"
#include "twistate/r.h"

namespace twistate::cli {
namespace {

constexpr std::string_view string_prefix = "str:";

std::uint64_t random_seed(Dialect dialect) {
  const std::uint64_t bits = Engine::from_os().snapshot().seed;
  if (dialect == Dialect::r) return bits >> 33;
  return dialect == Dialect::numpy ? bits >> 32 : bits;
}

// Reads the seed as Python would read the literal, and as a string if it is none.
cpython::Random cpython_seeded(const std::string& seed) {
  if (seed.starts_with(string_prefix)) {
    return cpython::Random::from_string(seed.substr(string_prefix.size()));
  }
  const bool is_float = seed.find_first_of(".eE") != std::string::npos &&
                        seed.find_first_not_of("0123456789+-.eE") == std::string::npos;
  if (const std::optional<double> real = parse_real(seed); real && is_float) {
    note("the seed is taken as the float " + real_text(*real));
    return cpython::Random::from_float(*real);
  }
  if (const std::optional<std::string> digits = whole_number_digits(seed)) {
    return cpython::Random::from_digits(*digits);
  }
  note("the seed is taken as the string " + quote(seed));
  return cpython::Random::from_string(seed);
}

Snapshot follow_rule(const std::string& seed, Dialect dialect) {
  if (dialect == Dialect::cpython) return cpython_seeded(seed).snapshot();
  const std::optional<WideInteger> value = parse_whole_number(seed);
  if (!value) refuse("a seed must be a whole number or 'random', not " + quote(seed));
  const auto require_range = [&](WideInteger least, WideInteger most) {
    if (*value >= least && *value <= most) return;
    refuse("a seed of dialect " + std::string(to_string(dialect)) + " must be from " +
           bound_text(least) + " to " + bound_text(most) + ", not " + quote(seed));
  };
  if (dialect == Dialect::numpy_generator) {
    if (*value <= 0) return numpy::Generator(*value).snapshot();
    const std::string digits = whole_number_digits(seed).value_or(seed);
    return numpy::Generator(numpy::SeedSequence::from_digits(digits)).snapshot();
  }
  if (dialect == Dialect::numpy) {
    require_range(0, std::numeric_limits<std::uint32_t>::max());
    return numpy::RandomState(*value).snapshot();
  }
  if (dialect == Dialect::r) {
    constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
    require_range(-most, most);
    return r::Generator(static_cast<std::int32_t>(*value)).snapshot();
  }
  require_range(std::numeric_limits<std::int64_t>::min(),
                std::numeric_limits<std::uint64_t>::max());
  if (dialect == Dialect::pytorch) return pytorch::Generator(*value).snapshot();
  return {Engine(static_cast<std::uint64_t>(*value)).snapshot()};
}

void note_twin_seed(const std::string& seed, Dialect dialect) {
  const std::optional<WideInteger> value = parse_whole_number(seed);
  if (!value) return;
  const std::string same = "seed " + seed + " gives the same stream as seed ";
  const auto low_bits = static_cast<std::uint32_t>(*value);
  if ((dialect == Dialect::native || dialect == Dialect::pytorch) && low_bits != *value) {
    note(same + std::to_string(low_bits) + ": only the low 32 bits count");
  }
  const std::string digits = whole_number_digits(seed).value_or(seed);
  // 1e3 is a float there, and floats keep their sign.
  if (dialect == Dialect::cpython && *value < 0 && (digits == seed || !parse_real(seed))) {
    note(same + digits.substr(1) + ": CPython ignores the sign");
  }
}

}  // namespace

Snapshot seeded_snapshot(const std::string& seed, Dialect dialect) {
  if (seed == "random") {
    const std::string taken = std::to_string(random_seed(dialect));
    note("the seed is " + taken);
    return follow_rule(taken, dialect);
  }
  const Snapshot snapshot = follow_rule(seed, dialect);
  note_twin_seed(seed, dialect);
  return snapshot;
}

void apply_sample_kind(Snapshot& snapshot, const Arguments& arguments) {
  if (!arguments.has("--sample-kind")) return;
  if (snapshot.dialect != Dialect::r) refuse("--sample-kind is for --dialect r only");
  snapshot.sample_kind = parse_sample_kind(arguments.text("--sample-kind"));
}

}  // namespace twistate::cli
