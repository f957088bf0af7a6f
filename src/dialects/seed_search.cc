// Each seeding rule ties neighbouring words together, and the recurrence does not. So the stream
// before a state is generated again, and probed twice a block for such a tie.
#include "twistate/seed_search.h"

#include <algorithm>
#include <tuple>

#include "base/progress.h"
#include "base/unsigned128.h"
#include "jump/advance.h"
#include "jump/search.h"
#include "jump/stepping.h"
#include "kernels/block.h"
#include "mt/seed_arithmetic.h"
#include "mt/seed_sequence.h"
#include "mt/seeding.h"
#include "twistate/dialects.h"

namespace twistate {
namespace {

// A rule has `fits`, which tests words from block[i] on, and `origin`, which takes a block that
// fits. Neither reads block[0], which going back does not restore.
constexpr std::size_t first_probe = 2;
constexpr std::size_t probe_words = 24;

template <class Word>
struct Origin {
  std::string seed;
  StateOf<Word> state;
};

// Without leading zeros, but for zero itself.
std::span<const std::uint32_t> trimmed(std::span<const std::uint32_t> limbs) {
  while (limbs.size() > 1 && limbs.back() == 0) limbs = limbs.first(limbs.size() - 1);
  return limbs;
}

std::string decimal_of(std::span<const std::uint32_t> limbs) {
  Unsigned128 value = 0;
  for (std::size_t i = limbs.size(); i-- > 0;) value = value << 32 | limbs[i];
  return decimal_text(value);
}

template <class Word>
struct InitGenrand {
  static constexpr std::string_view name = "init_genrand";

  static Word index_of(const Word* word) {
    return word[0] - Mt<Word>::seed_multiplier * fold_top_bits(word[-1]);
  }
  static bool fits(const Word* block, std::size_t i) {
    const Word index = index_of(block + i + 1);
    return index < Mt<Word>::block_words && index_of(block + i + 2) == index + 1;
  }
  static Origin<Word> origin(const Word* block) {
    const Word seed = fold_top_bits<Word>((block[1] - 1) * inverse_of(Mt<Word>::seed_multiplier));
    return {std::to_string(seed), state_from_seed<Word>(seed)};
  }
};

// The only rule whose tie depends on the index, and so on the state's block boundaries.
class InitByArray {
 public:
  static constexpr std::string_view name = "init_by_array";

  // Keys of one to four words all repeat after twelve.
  bool fits(const std::uint32_t* block, std::size_t i) const {
    return addend(block, i + 2) == addend(block, i + 14) &&
           addend(block, i + 3) == addend(block, i + 15);
  }
  Origin<std::uint32_t> origin(const std::uint32_t* block) const {
    const auto repeats_after = [&](std::size_t length) {
      for (std::size_t i = 13; i < 25; ++i) {
        if (addend(block, i) != addend(block, i + length)) return false;
      }
      return true;
    };
    // A shorter key than the seed's may give the same block, but none may end in a zero.
    std::vector<std::uint32_t> key;
    do {
      const auto index = static_cast<std::uint32_t>(key.size());
      key.push_back(addend(block, 13 + index) - index);
    } while (key.size() < 4 && (!repeats_after(key.size()) || trimmed(key).size() < key.size()));
    return {decimal_of(key), state_from_key(trimmed(key))};
  }

 private:
  static constexpr auto& multipliers = Mt<std::uint32_t>::key_multipliers;

  static std::uint32_t after_first_pass(const std::uint32_t* block, std::size_t i) {
    return (block[i] + static_cast<std::uint32_t>(i)) ^
           (fold_top_bits(block[i - 1]) * multipliers[1]);
  }
  // What the first pass added to word i, from 4 on: key[j] + j, with j = (i - 1) % length.
  std::uint32_t addend(const std::uint32_t* block, std::size_t i) const {
    return after_first_pass(block, i) -
           (start_[i] ^ (fold_top_bits(after_first_pass(block, i - 1)) * multipliers[0]));
  }

  Block start_ = state_from_seed(key_start_seed).state;
};

struct SeedSequence {
  static constexpr std::string_view name = "SeedSequence";

  // The pool repeats every 4 words, and the low 6 bits of the hash's constants every 16.
  static bool fits(const std::uint32_t* block, std::size_t i) {
    std::uint32_t changed = 0;
    for (std::size_t j = 0; j < 8; ++j) {
      changed |= fold_halves(block[i + j] ^ block[i + j + 16]) & 63;
      if (j == 1 && changed != 0) return false;
    }
    return changed == 0;
  }
  static Origin<std::uint32_t> origin(const std::uint32_t* block) {
    const EntropyPool entropy = entropy_behind({block, block_words});
    return {decimal_of(entropy), state_from_pool(mix_entropy(entropy, {}), 0)};
  }
};

struct SetSeed {
  static constexpr std::string_view name = "set.seed";

  static bool fits(const std::uint32_t* block, std::size_t i) {
    return block[i + 1] == r_scrambled(block[i]) && block[i + 2] == r_scrambled(block[i + 1]);
  }
  static Origin<std::uint32_t> origin(const std::uint32_t* block) {
    std::uint32_t value = block[1];
    for (int round = 0; round < r_warm_up_rounds + 2; ++round)
      value = (value - 1) * inverse_of(r_multiplier);
    // R's NA is no seed, and what stands in for it here fails the proof.
    const auto seed = static_cast<std::int32_t>(value == top_bit ? 0 : value);
    return {std::to_string(seed), dialect_info(Dialect::r).from_seed(seed).state};
  }
};

template <class Word, class... Rules>
class Search {
 public:
  Search(const StateOf<Word>& state, std::uint64_t within) : state_(state), within_(within) {
    validate(state);
    check_search_bound(within);
  }

  // Forward is the fast direction, so it jumps back by ever longer stretches and runs through each.
  // Block k is the one k before the state's own.
  std::optional<RecoveredSeed> run() const {
    constexpr std::uint64_t longest_stretch = 1 << 17;
    const std::uint64_t blocks = within_ / length + 3;
    for (std::uint64_t near = 0, far = 0; near < blocks; near = far) {
      report_progress("searching for the seed", near, blocks);
      far = std::min(blocks, near + std::min(longest_stretch, 8 + 15 * near));
      alignas(64) Word block[kernel::padded_block_words<Word>];
      std::ranges::copy(window_at(start_of(far - 1)), block);
      for (std::uint64_t k = far; k-- > near; kernel::skip_blocks(block, 1)) {
        const auto seems_seeded = [&](const Rules&... rule) {
          return ((rule.fits(block, first_probe) || rule.fits(block, first_probe + length / 2)) ||
                  ...);
        };
        if (!std::apply(seems_seeded, rules_)) continue;
        if (auto found = look_around(start_of(k))) return found;
      }
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t length = Mt<Word>::block_words;

  // Places in the stream count from the state's next word.
  [[nodiscard]] std::int64_t start_of(std::uint64_t block) const {
    return -static_cast<std::int64_t>(position_of(state_) + block * length);
  }
  [[nodiscard]] BlockOf<Word> window_at(std::int64_t place) const {
    return upcoming_words(moved_by(with_predecessor(state_), place));
  }

  // The standard's text form moves the block boundaries, so a seeded block may start anywhere.
  [[nodiscard]] std::optional<RecoveredSeed> look_around(std::int64_t place) const {
    const std::int64_t first = place - std::int64_t{length};
    std::vector<Word> words;
    for (BlockOf<Word> window = window_at(first); words.size() < 3 * length;) {
      words.insert(words.end(), window.begin(), window.end());
      window = step_window(window, length);
    }
    std::optional<RecoveredSeed> found;
    for (std::int64_t i = 0; i < std::int64_t{2 * length} && !found; ++i) {
      const auto try_each = [&](const Rules&... rule) {
        return ((found = prove(rule, words.data() + i, first + i)) || ...);
      };
      std::apply(try_each, rules_);
    }
    return found;
  }

  template <class Rule>
  std::optional<RecoveredSeed> prove(const Rule& rule, const Word* block,
                                     std::int64_t place) const {
    if (!rule.fits(block, first_probe) || !rule.fits(block, length - probe_words)) return {};
    const Origin<Word> origin = rule.origin(block);
    const std::int64_t words = -place - static_cast<std::int64_t>(position_of(origin.state));
    if (words < 0 || words > static_cast<std::int64_t>(within_)) return {};
    // Only a seed that gives these very words is worth a jump.
    if (!std::equal(block + 1, block + length, origin.state.state.begin() + 1)) return {};
    if (!lies_at(origin.state, state_, words)) return {};
    return RecoveredSeed{origin.seed, Rule::name, static_cast<std::uint64_t>(words)};
  }

  const StateOf<Word>& state_;
  std::uint64_t within_;
  std::tuple<Rules...> rules_;
};

}  // namespace

std::optional<RecoveredSeed> recover_seed(const State& state, std::uint64_t within) {
  using Word = std::uint32_t;
  return Search<Word, InitGenrand<Word>, InitByArray, SeedSequence, SetSeed>(state, within).run();
}

std::optional<RecoveredSeed> recover_seed(const State64& state, std::uint64_t within) {
  return Search<std::uint64_t, InitGenrand<std::uint64_t>>(state, within).run();
}

}  // namespace twistate
