// Uniform integers: the public ranges, checked and handed to Lemire's method.
#include "base/fail.h"
#include "twistate/distributions.h"
#include "variates/bounded.h"

namespace twistate {
namespace {

// The largest value of low..high-1.
template <class T>
T last_before(T low, T high) {
  require(low < high, "integers: 'low' (", low, ") must be below 'high' (", high, ")");
  return high - 1;
}

template <class T>
std::make_unsigned_t<T> span_of(T low, T high) {
  require(low <= high, "integers: 'low' (", low, ") must not be above 'high' (", high, ")");
  using Unsigned = std::make_unsigned_t<T>;
  return static_cast<Unsigned>(high) - static_cast<Unsigned>(low);
}

template <class T>
T draw_from(auto& rng, T low, T high) {
  const std::uint64_t bits = static_cast<std::uint64_t>(low) + draw_up_to(rng, span_of(low, high));
  return static_cast<T>(bits);
}

template <class T>
void fill_range(auto& rng, std::span<T> out, T low, T high) {
  using Unsigned = std::make_unsigned_t<T>;
  fill_up_to(rng, std::span(reinterpret_cast<Unsigned*>(out.data()), out.size()),
             static_cast<Unsigned>(low), span_of(low, high));
}

}  // namespace

void detail::compiled::refuse_narrowed_low() {
  fail(ErrorCode::invalid_argument, "integers: 'low' does not fit in the type of 'high'");
}

template <class T, class Rng>
T detail::compiled::integer_inclusive(Rng& rng, T low, T high) {
  return draw_from(rng, low, high);
}

template <class T, class Rng>
T detail::compiled::integer(Rng& rng, T low, T high) {
  return draw_from(rng, low, last_before(low, high));
}

template <class T, class Rng>
void detail::compiled::fill_integers(Rng& rng, std::span<T> out, T low, T high) {
  fill_range(rng, out, low, last_before(low, high));
}

template <class T, class Rng>
void detail::compiled::fill_integers_inclusive(Rng& rng, std::span<T> out, T low, T high) {
  fill_range(rng, out, low, high);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_DEFINE_DRAWS(Rng, T)               \
  template T detail::compiled::integer(Rng&, T, T); \
  template T detail::compiled::integer_inclusive(Rng&, T, T);

#define TWISTATE_DEFINE_FILLS(Rng, T)                                      \
  template void detail::compiled::fill_integers(Rng&, std::span<T>, T, T); \
  template void detail::compiled::fill_integers_inclusive(Rng&, std::span<T>, T, T);

#define TWISTATE_DEFINE_INTEGERS(Rng)            \
  TWISTATE_DEFINE_DRAWS(Rng, int)                \
  TWISTATE_DEFINE_DRAWS(Rng, long)               \
  TWISTATE_DEFINE_DRAWS(Rng, long long)          \
  TWISTATE_DEFINE_DRAWS(Rng, unsigned)           \
  TWISTATE_DEFINE_DRAWS(Rng, unsigned long)      \
  TWISTATE_DEFINE_DRAWS(Rng, unsigned long long) \
  TWISTATE_DEFINE_FILLS(Rng, std::int32_t)       \
  TWISTATE_DEFINE_FILLS(Rng, std::uint32_t)      \
  TWISTATE_DEFINE_FILLS(Rng, std::int64_t)       \
  TWISTATE_DEFINE_FILLS(Rng, std::uint64_t)
// NOLINTEND(bugprone-macro-parentheses)

TWISTATE_DEFINE_INTEGERS(Engine)
TWISTATE_DEFINE_INTEGERS(Engine64)

}  // namespace twistate
