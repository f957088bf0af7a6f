// Seeding, snapshots and restoring. Every kind of seed becomes an integer, and its digits the key.
#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "base/byte_order.h"
#include "base/fail.h"
#include "base/names.h"
#include "base/natural.h"
#include "base/number_text.h"
#include "dialects/cpython/sha512.h"
#include "dialects/snapshot.h"
#include "mt/seeding.h"
#include "twistate/cpython.h"

namespace twistate::cpython {
namespace {

// `limbs` are base-2^32 digits, lowest first.
Snapshot seeded_by(std::vector<std::uint32_t> limbs) {
  while (!limbs.empty() && limbs.back() == 0) limbs.pop_back();
  if (limbs.empty()) limbs = {0};
  return {state_from_key(limbs, limbs.size() <= 2 ? natural::low_64_bits(limbs) : 0),
          Dialect::cpython};
}

Snapshot seeded_by(AnyInteger seed) {
  std::vector<std::uint32_t> limbs;
  append_limbs(limbs, seed);
  return seeded_by(std::move(limbs));
}

// hash(value) in a 64-bit CPython: the value modulo the prime 2^61 - 1, with its sign.
std::int64_t hash_of(double value) {
  if (std::isinf(value)) return value > 0 ? 314159 : -314159;
  constexpr int bits = 61;
  int exponent = 0;
  const auto mantissa =
      static_cast<std::uint64_t>(std::ldexp(std::frexp(std::abs(value), &exponent), 53));
  // 2^61 is 1 modulo the prime, so any power of two is a rotation.
  const int turn = ((exponent - 53) % bits + bits) % bits;
  const auto magnitude = static_cast<std::int64_t>((mantissa << turn | mantissa >> (bits - turn)) &
                                                   ((std::uint64_t{1} << bits) - 1));
  const std::int64_t hash = value < 0 ? -magnitude : magnitude;
  return hash == -1 ? -2 : hash;
}

}  // namespace

Random::Random(AnyInteger seed) : Random(seeded_by(seed)) {}

Random Random::from_digits(std::string_view digits) {
  std::string_view magnitude = digits;
  take_minus(magnitude);
  auto limbs = natural::parse(magnitude);
  if (!limbs)
    fail(ErrorCode::invalid_argument, "the seed ", quote(digits),
         " is not a decimal or hexadecimal integer");
  return Random(seeded_by(std::move(*limbs)));
}

Random Random::from_string(std::string_view text) {
  std::string bytes = std::string(3, '\0') + std::string(text) + sha512(text);
  std::reverse(bytes.begin(), bytes.end());
  std::vector<std::uint32_t> limbs(bytes.size() / 4);
  for (std::size_t i = 0; i < limbs.size(); ++i)
    limbs[i] = load_little_endian<std::uint32_t>(&bytes[4 * i]);
  return Random(seeded_by(std::move(limbs)));
}

Random Random::from_float(double seed) {
  require(!std::isnan(seed), "the seed is NaN, which gives CPython a different stream each time");
  return Random(static_cast<std::uint64_t>(hash_of(seed)));
}

void Random::seed(AnyInteger seed) { restore(seeded_by(seed)); }

Snapshot Random::snapshot() const { return {engine_.snapshot(), Dialect::cpython, spare_normal_}; }

void Random::restore(const Snapshot& snapshot) {
  require_adoptable(snapshot, Dialect::cpython);
  engine_.restore(snapshot.state);
  spare_normal_ = snapshot.spare_normal;
}

}  // namespace twistate::cpython
