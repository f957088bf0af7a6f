// Validity and equality of State and Snapshot.
#include "twistate/state.h"

#include <cmath>
#include <type_traits>

#include "base/fail.h"
#include "base/names.h"
#include "mt/window.h"
#include "twistate/snapshot.h"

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

template <class Enum>
void validate_enumerator(const char* field, Enum value) {
  if (to_string(value) == no_such_name)
    refuse(field, "is ", static_cast<int>(value), ", which is out of range");
}

template <class Real>
void validate_spare(const char* field, const std::optional<Real>& spare, bool dialect_has_it,
                    Dialect dialect) {
  if (!spare) return;
  if (!dialect_has_it) refuse(field, "is set, but dialect ", to_string(dialect), " has none");
  if (!std::isfinite(*spare)) refuse(field, "is ", *spare, "; it must be finite");
}

template <class Real>
bool same_bits(const std::optional<Real>& a, const std::optional<Real>& b) {
  return a == b && (!a || std::signbit(*a) == std::signbit(*b));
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

void validate(const Snapshot& snapshot) {
  validate(snapshot.state);
  validate_enumerator("dialect", snapshot.dialect);
  validate_enumerator("sample_kind", snapshot.sample_kind);
  const Dialect dialect = snapshot.dialect;
  const bool is_pytorch = dialect == Dialect::pytorch;
  validate_spare("spare_normal", snapshot.spare_normal,
                 is_pytorch || dialect == Dialect::numpy || dialect == Dialect::cpython, dialect);
  validate_spare("spare_normal_float32", snapshot.spare_normal_float32, is_pytorch, dialect);
  if (snapshot.sample_kind != SampleKind::rejection && dialect != Dialect::r) {
    refuse("sample_kind", "is set, but dialect ", to_string(dialect), " has none");
  }
}

bool operator==(const Snapshot& a, const Snapshot& b) noexcept {
  return a.state == b.state && same_bits(a.spare_normal, b.spare_normal) &&
         same_bits(a.spare_normal_float32, b.spare_normal_float32) &&
         a.sample_kind == b.sample_kind;
}

}  // namespace twistate
