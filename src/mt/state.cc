// Validity and equality of states.
#include "twistate/state.h"

#include <type_traits>

#include "base/fail.h"
#include "mt/window.h"

namespace twistate {
namespace {

static_assert(sizeof(State) == 2520 && offsetof(State, state) == 20);
static_assert(std::is_trivial_v<State> && std::is_standard_layout_v<State>);
static_assert(sizeof(State64) == 2520 && offsetof(State64, state) == 24);

template <class AnyState>
bool has_valid_cursor(const AnyState& state) {
  constexpr std::int64_t length = Mt<WordOf<AnyState>>::block_words;
  if (state.left == 1) return state.next <= length;
  return state.left > 1 && std::int64_t{state.left} + state.next == length + 1;
}

template <class... Parts>
[[noreturn]] void refuse(const char* field, const Parts&... cause) {
  fail(ErrorCode::invalid_state, "field '", field, "' ", cause...);
}

template <class AnyState>
void validate_fields(const AnyState& state) {
  constexpr std::int64_t length = Mt<WordOf<AnyState>>::block_words;
  if (!state.seeded) refuse("seeded", "is false: this generator was never seeded");
  if (state.left < 1 || state.left > length + 1) {
    refuse("left", "is ", state.left, "; it must be from 1 to ", length + 1);
  }
  if (state.next > length) refuse("next", "is ", state.next, "; it must be from 0 to ", length);
  if (!has_valid_cursor(state)) {
    refuse("left", "is ", state.left, " and 'next' is ", state.next, "; they must add up to ",
           length + 1, " unless 'left' is 1");
  }
  if (is_all_zero(state.state)) refuse("state", "is all zeros, which would give zeros for ever");
}

template <class AnyState>
bool are_equal(const AnyState& a, const AnyState& b) noexcept {
  if (a.seeded != b.seeded) return false;
  if (a.left == b.left && a.next == b.next && a.state == b.state) return true;
  return a.seeded && has_valid_cursor(a) && has_valid_cursor(b) &&
         upcoming_words(a) == upcoming_words(b);
}

}  // namespace

void validate(const State& state) { validate_fields(state); }
void validate(const State64& state) { validate_fields(state); }

bool operator==(const State& a, const State& b) noexcept { return are_equal(a, b); }
bool operator==(const State64& a, const State64& b) noexcept { return are_equal(a, b); }

}  // namespace twistate
