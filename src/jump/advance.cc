#include "jump/advance.h"

#include "base/fail.h"
#include "jump/distance.h"
#include "jump/stepping.h"
#include "mt/seeding.h"
#include "mt/window.h"

namespace twistate {

struct Jump::Plan {
  Distance distance;
  std::optional<Polynomial> polynomial;  // empty if stepping is faster
};

struct JumpAccess {
  static const std::optional<Polynomial>& polynomial(const Jump& jump) {
    return jump.plan_->polynomial;
  }
};

namespace {

constexpr std::int64_t block_length = block_words;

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

// Drawing twists only when it must, so it ends at a position from 1 to 624.
std::int64_t position_after(const State& state, const Distance& distance) {
  natural::Number blocks = DistanceAccess::magnitude(distance);
  std::int64_t rest = natural::divide(blocks, block_words);
  if (DistanceAccess::is_negative(distance)) rest = block_length - rest;
  return (static_cast<std::int64_t>(position_of(state)) + rest + block_length - 1) % block_length +
         1;
}

// `move(slip)` gives the window that is `distance + slip` steps on from the state's block.
template <class Move>
State land(const State& state, const Distance& distance, const Move& move) {
  const bool backward = DistanceAccess::is_negative(distance);
  if (backward && position_of(state) == 0 && !follows_recurrence(state.state)) {
    fail(ErrorCode::invalid_state,
         "cannot go back: the state is at position 0 and no earlier state leads to its first "
         "word, as after NumPy's jumped()");
  }
  const std::int64_t position = position_after(state, distance);
  const Block block = move(static_cast<std::int64_t>(position_of(state)) - position);

  // The recurrence cannot recover the unused bits of a seeded block, but the seed can.
  if (backward && position == block_length) {
    const State seeded = state_from_seed(state.seed);
    if (seeded == state_at(block, block_words)) return seeded;
  }
  return state_at(block, static_cast<std::size_t>(position), state.seed);
}

State advance_by_steps(const State& state, const Distance& distance, std::int64_t steps) {
  if (steps == 0) return state;
  return land(state, distance,
              [&](std::int64_t slip) { return step_window(state.state, steps + slip); });
}

}  // namespace

Jump::Jump(const Distance& distance)
    : plan_(std::make_shared<const Plan>(Plan{
          distance, as_few_steps(distance) ? std::nullopt : std::optional(power_of_t(distance))})) {
}

const Distance& Jump::distance() const noexcept { return plan_->distance; }

State advance_by_polynomial(const State& state, const Distance& distance,
                            const Polynomial& polynomial) {
  return land(state, distance, [&](std::int64_t slip) {
    return step_window(apply_to_window(polynomial, state.state), slip);
  });
}

State with_predecessor(State state) {
  state.state[0] = fitting_first_word(state.state);
  return state;
}

State advance(const State& state, const Distance& distance) {
  validate(state);
  if (const auto steps = as_few_steps(distance)) return advance_by_steps(state, distance, *steps);
  return advance_by_polynomial(state, distance, power_of_t(distance));
}

State advance(const State& state, const Jump& jump) {
  const std::optional<Polynomial>& polynomial = JumpAccess::polynomial(jump);
  if (!polynomial) return advance(state, jump.distance());
  validate(state);
  return advance_by_polynomial(state, jump.distance(), *polynomial);
}

}  // namespace twistate
