// Standard normals and exponentials for single draws. Where they come close together, a kernel
// works out those of the block's coming words, and they wait in the engine.
#include "sampling/look_ahead.h"

#include <algorithm>

#include "engine/words.h"
#include "kernels/dispatch.h"
#include "kernels/logarithm.h"
#include "kernels/normal.h"
#include "kernels/powers.h"
#include "kernels/uniform.h"
#include "sampling/scalar_math.h"

namespace twistate::detail::compiled {
namespace {

constexpr std::size_t most_values = 2 * Ahead::capacity;
static_assert(most_values <= kernel::most_short_values);
constexpr std::size_t least_values = 16;
// A kernel is about four times as fast as one value at a time, so wider gaps would waste it.
constexpr std::size_t widest_gap = 2;

template <StandardLaw Law, class T>
void convert(const std::uint32_t* words, T* out, std::size_t count) {
  if constexpr (Law == StandardLaw::normal) {
    kernel::normal(words, out, count, 0, 1);
  } else {
    kernel::exponential(words, out, count, 1);
  }
  if constexpr (Law == log2_exponential) kernel::scaled_log2(out, count, 1);
}

// Its buffer is small because single draws may run on a fiber's stack.
template <StandardLaw Law, class T>
void convert(const std::uint64_t* words, T* out, std::size_t count) {
  alignas(64) std::uint32_t halves[2 * most_values];
  (sizeof(T) == 4 ? kernel::high_halves : kernel::both_halves)(words, halves, count);
  convert<Law>(halves, out, count);
}

// The run counts the values since the last wide gap or other kind.
template <class Rng>
void end_run_at(Rng& rng, unsigned kind, std::size_t words_on, std::size_t run) {
  Ahead& ahead = EngineAccess::ahead(rng);
  ahead.next = 0;
  ahead.run_end = EngineAccess::start(rng, kind, words_on);
  ahead.run = static_cast<std::uint16_t>(std::min(run, most_values));
}

template <std::size_t Cost, class Rng>
std::size_t run_so_far(Rng& rng, unsigned kind) {
  const Ahead& ahead = EngineAccess::ahead(rng);
  std::size_t gap = std::size_t{EngineAccess::start(rng, kind)} - ahead.run_end;
  if (gap + Rng::state_size < Rng::state_size) gap += Rng::state_size;  // in the next block
  return gap % Cost == 0 && gap <= widest_gap * Cost ? ahead.run : 0;
}

// Looks no further than the run has come, so what is worked out in vain costs less than it saved.
template <StandardLaw Law, class T, class Rng>
[[gnu::noinline]] T work_ahead(Rng& rng, std::size_t run) {
  constexpr std::size_t cost = words_for<T, Rng>;
  const auto words = peek_words(rng);
  const std::size_t count =
      std::min({run / least_values * least_values, words.size() / cost, most_values});
  T* const values = EngineAccess::values_ahead<T>(rng);
  convert<Law>(words.data(), values, count);
  Ahead& ahead = EngineAccess::ahead(rng);
  ahead.starts[0] = EngineAccess::start(rng, law_kind<Law, T>);
  ahead.count = static_cast<std::uint32_t>(count);
  end_run_at(rng, law_kind<Law, T>, count * cost, run + count);
  EngineAccess::consume(rng, cost);
  return values[0];
}

}  // namespace

template <StandardLaw Law, class T, class Rng>
T next_standard(Rng& rng) noexcept {
  constexpr std::size_t cost = words_for<T, Rng>;
  const std::size_t run = run_so_far<cost>(rng, law_kind<Law, T>);
  const std::size_t buffered = EngineAccess::buffered_words(rng);
  if (run >= least_values && (buffered == 0 || buffered >= least_values * cost)) {
    return work_ahead<Law, T>(rng, run);
  }
  const BitsOf<T> bits = draw_bits<T>(rng);
  EngineAccess::ahead(rng).starts[0] = 0;
  end_run_at(rng, law_kind<Law, T>, 0, run + 1);
  if constexpr (Law == log2_exponential) return scalar::log2(scalar::exponential(bits));
  return Law == StandardLaw::normal ? scalar::normal(bits) : scalar::exponential(bits);
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TWISTATE_INSTANTIATE(Rng, T)                               \
  template T next_standard<StandardLaw::normal, T>(Rng&) noexcept; \
  template T next_standard<StandardLaw::exponential, T>(Rng&) noexcept
// NOLINTEND(bugprone-macro-parentheses)
TWISTATE_INSTANTIATE(Engine, float);
TWISTATE_INSTANTIATE(Engine, double);
TWISTATE_INSTANTIATE(Engine64, float);
TWISTATE_INSTANTIATE(Engine64, double);
template double next_standard<log2_exponential, double>(Engine&) noexcept;
template double next_standard<log2_exponential, double>(Engine64&) noexcept;

}  // namespace twistate::detail::compiled
