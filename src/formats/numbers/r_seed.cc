#include "formats/numbers/r_seed.h"

#include <algorithm>
#include <array>
#include <limits>

#include "base/fail.h"
#include "formats/position.h"
#include "formats/printed/document.h"
#include "formats/table.h"
#include "mt/seed_arithmetic.h"

namespace twistate {
namespace {

constexpr std::int32_t not_available = std::numeric_limits<std::int32_t>::min();

// The code is generator + 100 * normal kind + 10000 * sample kind + 100000 * binomial kind.
struct Generator {
  std::string_view name;
  std::size_t length;
};
constexpr std::array<Generator, 8> generators = {{{"Wichmann-Hill", 4},
                                                  {"Marsaglia-Multicarry", 3},
                                                  {"Super-Duper", 3},
                                                  {"Mersenne-Twister", r_seed_length},
                                                  {"Knuth-TAOCP", 102},
                                                  {"user-supplied", 1},
                                                  {"Knuth-TAOCP-2002", 102},
                                                  {"L'Ecuyer-CMRG", 7}}};
constexpr std::array<std::string_view, 6> normal_kinds = {
    "Buggy Kinderman-Ramage", "Ahrens-Dieter", "Box-Muller",
    "user-supplied",          "Inversion",     "Kinderman-Ramage"};
constexpr std::size_t mersenne_twister = 3;
constexpr std::size_t inversion = 4;

struct Kinds {
  std::size_t generator;
  std::size_t normal;
  SampleKind sample;
  bool has_new_binomial;
};

std::optional<Kinds> kinds_of(const NumberList& list) {
  if (list.numbers.empty() || list.numbers[0] < 0 || list.numbers[0] >= 200000) return std::nullopt;
  const auto code = static_cast<std::size_t>(list.numbers[0]);
  const Kinds kinds{code % 100, code / 100 % 100,
                    code % 100000 < 10000 ? SampleKind::rounding : SampleKind::rejection,
                    code >= 100000};
  if (code % 100000 >= 20000 || kinds.generator >= generators.size() ||
      kinds.normal >= normal_kinds.size())
    return std::nullopt;
  return kinds;
}

// The last word follows from the others, by a twist or by set.seed's congruence.
bool has_whole_last_word(const Block& block) {
  return follows_recurrence(block) || block.back() == r_scrambled(block[block_words - 2]);
}

// One line that scan(file, integer()) reads.
std::string write_r_seed(const Snapshot& snapshot) {
  const State state = without_position_zero(snapshot.state, "r");
  std::string text =
      concat(snapshot.sample_kind == SampleKind::rounding ? "403 " : "10403 ", position_of(state));
  for (const std::uint32_t word : state.state) {
    const auto number = static_cast<std::int32_t>(word);
    text += number == not_available ? " NA" : concat(" ", number);
  }
  return text + "\n";
}

}  // namespace

extern constexpr FormatRow r_format{
    .name = "r",
    .holds = {.sample_kind = true},
    .detect =
        [](Input& input) { return fit_if(looks_like_r_seed(input.numbers()), Fit::by_shape); },
    .read =
        [](Input& input) {
          return input.is_document() ? read_document(input) : read_r_seed(input.numbers());
        },
    .write = write_r_seed};

bool looks_like_r_seed(const NumberList& list) {
  const std::optional<Kinds> kinds = kinds_of(list);
  const std::vector<std::int64_t>& numbers = list.numbers;
  if (!kinds) return false;
  if (kinds->generator != mersenne_twister) {
    return kinds->normal == inversion && numbers.size() == generators[kinds->generator].length;
  }
  // A freshly seeded std::mt19937 starts with its seed, which may look like the code.
  return numbers.size() == r_seed_length || (kinds->normal == inversion && numbers.size() < 3) ||
         std::any_of(numbers.begin(), numbers.end(),
                     [](std::int64_t number) { return number < 0; });
}

Findings read_r_seed(const NumberList& list) {
  const std::vector<std::int64_t>& numbers = list.numbers;
  const std::optional<Kinds> kinds = kinds_of(list);
  if (!kinds)
    fail(ErrorCode::invalid_format,
         "R's .Random.seed starts with a code such as 10403, and this does not");
  if (kinds->generator != mersenne_twister) {
    OtherState other{concat("R's ", generators[kinds->generator].name)};
    std::string& seed = other.fields["seed"];
    for (const std::int64_t number : numbers) seed += concat(seed.empty() ? "" : " ", number);
    return Findings::lone(Finding::of(
        other, concat("it is the state of ", other.generator, ", not MT19937"), Format::r));
  }
  if (numbers.size() != r_seed_length) {
    fail(ErrorCode::invalid_format, "R's .Random.seed has ", r_seed_length,
         " numbers, but this has ", numbers.size(),
         numbers.size() < r_seed_length ? ": it is cut short" : "");
  }
  Block block;
  for (std::size_t i = 0; i < block_words; ++i) {
    const std::int64_t word = numbers[2 + i];
    if (word < not_available || word > std::numeric_limits<std::uint32_t>::max()) {
      fail(ErrorCode::invalid_state, "field 'state' has ", word, " at .Random.seed[", i + 3,
           "], which does not fit in 32 bits");
    }
    block[i] = static_cast<std::uint32_t>(word);
  }
  // R takes a position of 0 to mean 624.
  const State state =
      checked_state_at(block, numbers[1] == 0 ? std::int64_t{block_words} : numbers[1], "position");
  if (list.may_be_cut && !has_whole_last_word(block)) {
    fail(ErrorCode::invalid_format, "the last number, ", numbers.back(),
         ", does not fit the others and seems cut short; if it is whole, end the line after it");
  }
  Findings found = findings_of(
      list, Snapshot{.state = state, .dialect = Dialect::r, .sample_kind = kinds->sample},
      Format::r);
  if (kinds->has_new_binomial) {
    found.warn(concat("code ", numbers[0],
                      " asks for a newer rbinom; the words are kept, but the r "
                      "dialect and format use that of R 4.2"));
  }
  if (kinds->normal != inversion) {
    found.warn(concat("R's normal.kind is ", normal_kinds[kinds->normal],
                      "; the words are kept, but the r dialect and format use Inversion"));
  }
  return found;
}

}  // namespace twistate
