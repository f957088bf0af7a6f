#include "dialects/numpy/seeding.h"

#include <limits>
#include <utility>

#include "base/names.h"
#include "dialects/numpy/checks.h"
#include "mt/seed_sequence.h"
#include "mt/seeding.h"

namespace twistate::numpy {
namespace {

std::vector<std::uint32_t> limbs_of(std::span<const std::uint64_t> numbers) {
  std::vector<std::uint32_t> limbs;
  for (const std::uint64_t number : numbers) append_limbs(limbs, number);
  return limbs;
}

EntropyPool pool_of(const SeedSequence& sequence) {
  return mix_entropy(sequence.entropy(), limbs_of(sequence.spawn_key()));
}

}  // namespace

SeedSequence::SeedSequence(AnyInteger entropy) {
  require(entropy.value >= 0, "the seed must not be negative, but is ", entropy);
  append_limbs(entropy_, entropy);
}

SeedSequence SeedSequence::from_digits(std::string_view entropy) {
  auto limbs = natural::parse(entropy);
  if (!limbs)
    fail(ErrorCode::invalid_argument, "the seed must be a whole number with no sign, but is ",
         quote(entropy));
  SeedSequence sequence;
  sequence.entropy_ = limbs->empty() ? natural::Number{0} : std::move(*limbs);
  return sequence;
}

SeedSequence SeedSequence::from_list(std::span<const std::uint64_t> entropy) {
  SeedSequence sequence;
  sequence.entropy_ = limbs_of(entropy);
  return sequence;
}

SeedSequence SeedSequence::from_os() {
  SeedSequence sequence;
  for (int half = 0; half < 2; ++half) {
    const std::uint64_t bits = seed_from_os();
    sequence.entropy_.push_back(static_cast<std::uint32_t>(bits));
    sequence.entropy_.push_back(static_cast<std::uint32_t>(bits >> 32));
  }
  return sequence;
}

SeedSequence SeedSequence::with_spawn_key(std::span<const std::uint64_t> spawn_key,
                                          std::uint32_t n_children_spawned) const {
  SeedSequence sequence;
  sequence.entropy_ = entropy_;
  sequence.spawn_key_.assign(spawn_key.begin(), spawn_key.end());
  sequence.n_children_spawned_ = n_children_spawned;
  return sequence;
}

std::vector<SeedSequence> SeedSequence::spawn(AnyInteger n_children) {
  const std::uint32_t room = std::numeric_limits<std::uint32_t>::max() - n_children_spawned_;
  require(n_children.value >= 0 && n_children.value <= room, "n_children must be from 0 to ", room,
          ", but is ", n_children);
  const auto count = static_cast<std::uint32_t>(n_children.value);
  std::vector<SeedSequence> children(count, with_spawn_key(spawn_key_));
  for (std::uint32_t i = 0; i < count; ++i)
    children[i].spawn_key_.push_back(n_children_spawned_ + i);
  n_children_spawned_ += count;
  return children;
}

void SeedSequence::generate_state(std::span<std::uint32_t> out) const {
  expand_pool(pool_of(*this), out);
}

void SeedSequence::generate_state(std::span<std::uint64_t> out) const {
  std::vector<std::uint32_t> words(2 * out.size());
  generate_state(words);
  for (std::size_t i = 0; i < out.size(); ++i) {
    out[i] = std::uint64_t{words[2 * i + 1]} << 32 | words[2 * i];
  }
}

State state_from_sequence(const SeedSequence& sequence) {
  const std::span<const std::uint32_t> entropy = sequence.entropy();
  return state_from_pool(pool_of(sequence),
                         entropy.size() <= 2 ? natural::low_64_bits(entropy) : 0);
}

}  // namespace twistate::numpy
