// Bits, bytes and ranges of integers.
#include <algorithm>
#include <limits>

#include "base/byte_order.h"
#include "base/fail.h"
#include "dialects/cpython/bits.h"
#include "engine/words.h"
#include "twistate/cpython.h"

namespace twistate::cpython {
namespace {

using Wide = AnyInteger::Value;
constexpr Wide two_to_64 = Wide{1} << 64;

// The bound 2^64 has 65 bits, and so takes three words an attempt.
std::uint64_t draw_below_two_to_64(Engine& rng) noexcept {
  for (;;) {
    const std::uint64_t value = draw_bits(rng, 64);
    if (draw_bits(rng, 1) == 0) return value;
  }
}

// Up to half of all words are rejected, so this stores each one and decides without a branch.
template <class Int>
void fill_from_single_words(Engine& rng, std::span<Int> out, std::uint32_t bound,
                            std::uint64_t start, std::uint64_t step) {
  const int shift = std::countl_zero(bound);
  const Stoppable stoppable(rng, out.size());
  for (std::size_t kept = 0; kept < out.size();) {
    stoppable.reached(kept);
    const std::span<const std::uint32_t> words = peek_words(rng);
    const std::size_t used = std::min(words.size(), out.size() - kept);
    for (const std::uint32_t word : words.first(used)) {
      out[kept] = static_cast<Int>(start + step * (word >> shift));
      kept += word >> shift < bound;
    }
    EngineAccess::consume(rng, used);
  }
}

inline int bit_count(AnyInteger k) {
  require(k.value >= 0, "getrandbits: k is negative");
  require(k.value <= 64, "getrandbits: k is above 64; use getrandbits_digits");
  return static_cast<int>(k.value);
}

// Keeps the arithmetic on a range's ends from overflowing.
Wide checked(AnyInteger number) {
  require(number.value >= -two_to_64 && number.value <= two_to_64,
          "a range's ends and step must be from -2^64 to 2^64");
  return number.value;
}

template <class Int>
void fill_range(const char* call, Engine& rng, std::span<Int> out, Wide start, Wide stop,
                Wide step) {
  require(step != 0, call, ": the step is 0");
  require(step > 0 ? start < stop : start > stop, call, ": the range is empty");
  const Wide steps = step == 1 ? stop - start - 1 : (stop - start - (step > 0 ? 1 : -1)) / step;
  const auto fits = [](Wide value) { return value == static_cast<Int>(value); };
  require(fits(start) && fits(start + steps * step), call, ": the range does not fit in ",
          std::numeric_limits<Int>::is_signed ? "int64" : "uint64");
  const auto first = static_cast<std::uint64_t>(start);
  const auto stride = static_cast<std::uint64_t>(step);
  const auto bound = static_cast<std::uint64_t>(steps + 1);
  if (out.size() == 1 && bound != 0) {
    out[0] = static_cast<Int>(first + stride * draw_below(rng, bound));
    return;
  }
  if (steps < Engine::max()) {
    fill_from_single_words(rng, out, static_cast<std::uint32_t>(bound), first, stride);
    return;
  }
  for (Int& value : Watched(rng, out)) {
    const std::uint64_t index = bound == 0 ? draw_below_two_to_64(rng) : draw_below(rng, bound);
    value = static_cast<Int>(first + stride * index);
  }
}

}  // namespace

void Random::getrandbits(std::span<std::uint64_t> out, AnyInteger k) {
  const int count = bit_count(k);
  if (count == 0) return std::fill(out.begin(), out.end(), 0);
  for (std::uint64_t& value : Watched(engine_, out)) value = draw_bits(engine_, count);
}

std::uint64_t Random::getrandbits(AnyInteger k) {
  const int count = bit_count(k);
  return count == 0 ? 0 : draw_bits(engine_, count);
}

std::vector<std::uint32_t> Random::getrandbits_digits(AnyInteger k) {
  require(k.value >= 0 && k.value <= std::numeric_limits<std::int32_t>::max(),
          "getrandbits: k must be from 0 to 2^31 - 1");
  const auto count = static_cast<std::size_t>(k.value);
  std::vector<std::uint32_t> digits((count + 31) / 32);
  draw_words(engine_, digits);
  if (count % 32 != 0) digits.back() >>= 32 - count % 32;
  return digits;
}

void Random::randbytes(std::span<std::uint8_t> out) {
  char* const bytes = reinterpret_cast<char*>(out.data());
  draw_in_chunks<1>(engine_, out.size() / 4,
                    [=](const std::uint32_t* words, std::size_t first, std::size_t count) {
                      for (std::size_t i = 0; i < count; ++i) {
                        store_little_endian<std::uint32_t>(bytes + 4 * (first + i), words[i]);
                      }
                    });
  if (const std::size_t rest = out.size() % 4; rest != 0) {
    char last[8];
    store_little_endian<std::uint64_t>(last, draw_bits(engine_, static_cast<int>(8 * rest)));
    std::copy_n(last, rest, bytes + out.size() - rest);
  }
}

void Random::randrange(std::span<std::int64_t> out, AnyInteger start, AnyInteger stop,
                       AnyInteger step) {
  fill_range("randrange", engine_, out, checked(start), checked(stop), checked(step));
}

void Random::randrange(std::span<std::uint64_t> out, AnyInteger start, AnyInteger stop,
                       AnyInteger step) {
  fill_range("randrange", engine_, out, checked(start), checked(stop), checked(step));
}

std::int64_t Random::randrange(AnyInteger start, AnyInteger stop, AnyInteger step) {
  return one_value<std::int64_t>([&](auto out) { randrange(out, start, stop, step); });
}

void Random::randint(std::span<std::int64_t> out, AnyInteger a, AnyInteger b) {
  fill_range("randint", engine_, out, checked(a), checked(b) + 1, 1);
}

void Random::randint(std::span<std::uint64_t> out, AnyInteger a, AnyInteger b) {
  fill_range("randint", engine_, out, checked(a), checked(b) + 1, 1);
}

std::int64_t Random::randint(AnyInteger a, AnyInteger b) {
  return one_value<std::int64_t>([&](auto out) { randint(out, a, b); });
}

}  // namespace twistate::cpython
