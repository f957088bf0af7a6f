// The jumps of jump.h for either engine. All states must be valid.
#pragma once

#include <optional>

#include "jump/polynomial.h"
#include "mt/recurrence.h"
#include "twistate/jump.h"

namespace twistate {

// Steps or jumps, whichever is faster. A jump uses `known` if that holds the distance's polynomial.
template <class AnyState>
AnyState moved_by(const AnyState& state, const Distance& distance,
                  const Polynomial<WordOf<AnyState>>* known = nullptr);

// A distance prepared once, to be applied many times.
template <class Word>
class JumpPlan {
 public:
  explicit JumpPlan(const Distance& distance);

  [[nodiscard]] const Distance& distance() const { return distance_; }
  [[nodiscard]] StateOf<Word> apply(const StateOf<Word>& state) const {
    return moved_by(state, distance_, polynomial_ ? &*polynomial_ : nullptr);
  }

 private:
  Distance distance_;
  std::optional<Polynomial<Word>> polynomial_;  // empty if stepping is faster
};

// The same state with the first word of its block made to fit the recurrence. That changes the
// stream only at position 0, and only if nothing preceded it.
template <class AnyState>
AnyState with_predecessor(AnyState state) {
  state.state[0] = fitting_first_word(state.state);
  return state;
}

}  // namespace twistate
