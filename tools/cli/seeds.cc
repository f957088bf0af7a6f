#include "seeds.h"

#include <bit>
#include <cstdint>
#include <string_view>

#include "messages.h"
#include "twistate/cpython.h"
#include "twistate/dialects.h"
#include "twistate/engine.h"
#include "twistate/numpy.h"

namespace twistate::cli {
namespace {

constexpr std::string_view string_prefix = "str:";

std::uint64_t random_seed(Dialect dialect) {
  const AnyInteger greatest = dialect_info(dialect).greatest_seed.value_or(~std::uint64_t{0});
  return Engine::from_os().snapshot().seed >>
         std::countl_zero(static_cast<std::uint64_t>(greatest.value));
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

AnySnapshot follow_rule(const std::string& seed, Dialect dialect, bool is_wide) {
  if (dialect == Dialect::cpython) return cpython_seeded(seed).snapshot();
  const std::optional<WideInteger> value = parse_whole_number(seed);
  if (!value) refuse("a seed must be a whole number or 'random', not " + quote(seed));
  if (dialect == Dialect::numpy_generator && *value > 0) {  // It may be too wide for `value`.
    const std::string digits = whole_number_digits(seed).value_or(seed);
    return numpy::Generator(numpy::SeedSequence::from_digits(digits)).snapshot();
  }
  const DialectInfo& info = dialect_info(dialect);
  if (info.least_seed && info.greatest_seed &&
      (*value < info.least_seed->value || *value > info.greatest_seed->value)) {
    refuse("a seed of dialect " + std::string(info.name) + " must be from " +
           bound_text(info.least_seed->value) + " to " + bound_text(info.greatest_seed->value) +
           ", not " + quote(seed));
  }
  if (is_wide) return Snapshot64{Engine64(static_cast<std::uint64_t>(*value)).snapshot()};
  return info.from_seed(*value);
}

void note_twin_seed(const std::string& seed, Dialect dialect, bool is_wide) {
  const std::optional<WideInteger> value = parse_whole_number(seed);
  if (!value) return;
  const std::string same = "seed " + seed + " gives the same stream as seed ";
  const int bits = is_wide ? 64 : 32;
  const auto low_bits = static_cast<std::uint64_t>(*value) & ~std::uint64_t{0} >> (64 - bits);
  if ((dialect == Dialect::native || dialect == Dialect::pytorch) && low_bits != *value) {
    note(same + std::to_string(low_bits) + ": only the low " + std::to_string(bits) +
         " bits count");
  }
  const std::string digits = whole_number_digits(seed).value_or(seed);
  // 1e3 is a float there, and floats keep their sign.
  if (dialect == Dialect::cpython && *value < 0 && (digits == seed || !parse_real(seed))) {
    note(same + digits.substr(1) + ": CPython ignores the sign");
  }
}

}  // namespace

StateFile seeded_file(const std::string& seed, const Arguments& arguments) {
  const Dialect dialect = parse_dialect(arguments.text("--dialect", "native"));
  const bool is_wide = wants_mt19937_64(arguments);
  if (is_wide && dialect != Dialect::native) refuse_mt19937_64("dialects are");
  if (seed == "random") {
    const std::string taken = std::to_string(random_seed(dialect));
    note("the seed is " + taken);
    return StateFile::holding(follow_rule(taken, dialect, is_wide));
  }
  const AnySnapshot stream = follow_rule(seed, dialect, is_wide);
  note_twin_seed(seed, dialect, is_wide);
  return StateFile::holding(stream);
}

bool wants_mt19937_64(const Arguments& arguments) {
  return arguments.text("--engine", "") == EngineOf<Snapshot64>::name;
}

void apply_sample_kind(StateFile& file, const Arguments& arguments) {
  if (!arguments.has("--sample-kind")) return;
  if (!dialect_info(dialect_of(file.chosen_stream())).holds_sample_kind)
    refuse("--sample-kind is for --dialect r only");
  file.contents.streams.at(file.chosen).sample_kind =
      parse_sample_kind(arguments.text("--sample-kind"));
}

}  // namespace twistate::cli
