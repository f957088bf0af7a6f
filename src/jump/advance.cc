#include "jump/advance.h"

#include <mutex>

#include "base/fail.h"
#include "jump/distance.h"
#include "jump/stepping.h"
#include "mt/seeding.h"
#include "mt/window.h"

namespace twistate {

struct Jump::Plan : JumpPlan<std::uint32_t> {
  using JumpPlan::JumpPlan;

  // Worked out at its first use.
  const JumpPlan<std::uint64_t>& wide() const {
    const std::lock_guard lock(mutex_);
    if (!wide_) wide_.emplace(distance());
    return *wide_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<JumpPlan<std::uint64_t>> wide_;
};

struct JumpAccess {
  static const auto& plan(const Jump& jump) { return *jump.plan_; }
};

namespace {

// Stepping wins up to about these lengths. Going back has no SIMD kernel.
constexpr std::uint64_t max_steps_forward = 350'000;
constexpr std::uint64_t max_steps_back = 50'000;

std::optional<std::int64_t> as_few_steps(const Distance& distance) {
  const natural::Number& digits = DistanceAccess::magnitude(distance);
  if (digits.empty()) return 0;
  const bool backward = DistanceAccess::is_negative(distance);
  if (digits.size() > 1 || digits[0] > (backward ? max_steps_back : max_steps_forward)) {
    return std::nullopt;
  }
  return backward ? -std::int64_t{digits[0]} : std::int64_t{digits[0]};
}

// Drawing twists only when it must, so it ends at a position from 1 to the block's length.
std::size_t position_after(std::size_t position, const Distance& distance, std::uint32_t length) {
  natural::Number blocks = DistanceAccess::magnitude(distance);
  const std::size_t rest = natural::divide(blocks, length);
  const std::size_t forward = DistanceAccess::is_negative(distance) ? length - rest : rest;
  return (position + forward + length - 1) % length + 1;
}

}  // namespace

template <class AnyState>
AnyState moved_by(const AnyState& state, const Distance& distance,
                  const Polynomial<WordOf<AnyState>>* known) {
  using Word = WordOf<AnyState>;
  constexpr std::size_t length = Mt<Word>::block_words;
  static_assert(block_words % length == 0, "a huge Distance keeps only its place in such a block");
  const std::optional<std::int64_t> steps = as_few_steps(distance);
  if (steps == 0) return state;
  const std::size_t start = position_of(state);
  const bool backward = DistanceAccess::is_negative(distance);
  if (backward && start == 0 && !follows_recurrence(state.state)) {
    fail(ErrorCode::invalid_state,
         "cannot go back: the state is at position 0 and no earlier state leads to its first "
         "word, as after NumPy's jumped()");
  }

  // The block moves by the distance, and by what the position within it gives up.
  const std::size_t end = position_after(start, distance, length);
  const auto slip = static_cast<std::int64_t>(start) - static_cast<std::int64_t>(end);
  const auto jump = [&](const Polynomial<Word>& polynomial) {
    return step_window(apply_to_window(polynomial, state.state), slip);
  };
  const BlockOf<Word> block = steps              ? step_window(state.state, *steps + slip)
                              : known != nullptr ? jump(*known)
                                                 : jump(power_of_t<Word>(distance));

  // The recurrence cannot recover the unused bits of a seeded block, but the seed can.
  if (backward && end == length) {
    const AnyState seeded = state_from_seed<Word>(state.seed);
    if (same_stream(seeded, state_at(block, length))) return seeded;
  }
  return state_at(block, end, state.seed);
}
TWISTATE_FOR_STATES(moved_by);

template <class Word>
JumpPlan<Word>::JumpPlan(const Distance& distance) : distance_(distance) {
  if (!as_few_steps(distance)) polynomial_ = power_of_t<Word>(distance);
}
template class JumpPlan<std::uint32_t>;
template class JumpPlan<std::uint64_t>;

Jump::Jump(const Distance& distance) : plan_(std::make_shared<const Plan>(distance)) {}

const Distance& Jump::distance() const noexcept { return plan_->distance(); }

State advance(const State& state, const Distance& distance) {
  validate(state);
  return moved_by(state, distance);
}

State advance(const State& state, const Jump& jump) {
  validate(state);
  return JumpAccess::plan(jump).apply(state);
}

State64 advance(const State64& state, const Distance& distance) {
  validate(state);
  return moved_by(state, distance);
}

State64 advance(const State64& state, const Jump& jump) {
  validate(state);
  return JumpAccess::plan(jump).wide().apply(state);
}

}  // namespace twistate
