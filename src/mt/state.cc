// Validity and equality of State.
#include "twistate/state.h"

#include <type_traits>

#include "base/fail.h"
#include "mt/window.h"

namespace twistate {
namespace {

static_assert(sizeof(State) == 2520 && offsetof(State, state) == 20);
static_assert(std::is_trivial_v<State> && std::is_standard_layout_v<State>);

constexpr std::int64_t max_left = block_words + 1;

bool has_valid_cursor(const State& state) {
  if (state.left == 1) return state.next <= block_words;
  return state.left > 1 && std::int64_t{state.left} + state.next == max_left;
}

template <class... Parts>
[[noreturn]] void refuse(const char* field, const Parts&... cause) {
  fail(ErrorCode::invalid_state, "field '", field, "' ", cause...);
}

}  // namespace

void validate(const State& state) {
  if (!state.seeded) refuse("seeded", "is false: this generator was never seeded");
  if (state.left < 1 || state.left > max_left) {
    refuse("left", "is ", state.left, "; it must be from 1 to 625");
  }
  if (state.next > block_words) refuse("next", "is ", state.next, "; it must be from 0 to 624");
  if (!has_valid_cursor(state)) {
    refuse("left", "is ", state.left, " and 'next' is ", state.next,
           "; they must add up to 625 unless 'left' is 1");
  }
  if (is_all_zero(state.state)) refuse("state", "is all zeros, which would give zeros for ever");
}

bool operator==(const State& a, const State& b) noexcept {
  if (a.seeded != b.seeded) return false;
  if (a.left == b.left && a.next == b.next && a.state == b.state) return true;
  return a.seeded && has_valid_cursor(a) && has_valid_cursor(b) &&
         upcoming_words(a) == upcoming_words(b);
}

}  // namespace twistate
