// Seeding, snapshots and restoring. Every kind of seed becomes an integer, and its digits the key.
#include <cmath>
#include <string>
#include <vector>

#include "base/fail.h"
#include "base/names.h"
#include "dialects/adopt.h"
#include "dialects/cpython/sha512.h"
#include "dialects/digits.h"
#include "mt/seeding.h"
#include "twistate/cpython.h"

namespace twistate::cpython {
namespace {

// `limbs` are base-2^32 digits, lowest first, of which there is at least one.
Snapshot seeded_by(std::vector<std::uint32_t> limbs) {
  while (limbs.size() > 1 && limbs.back() == 0) limbs.pop_back();
  std::uint64_t recorded = limbs.size() <= 2 ? limbs[0] : 0;
  if (limbs.size() == 2) recorded |= std::uint64_t{limbs[1]} << 32;
  return {state_from_key(limbs, recorded), Dialect::cpython};
}

Snapshot seeded_by(AnyInteger seed) {
  std::vector<std::uint32_t> limbs;
  // Dividing truncates towards zero, so even the most negative value gives its magnitude.
  constexpr std::int64_t base = std::int64_t{1} << 32;
  do {
    limbs.push_back(
        static_cast<std::uint32_t>(std::abs(static_cast<std::int64_t>(seed.value % base))));
  } while ((seed.value /= base) != 0);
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
  const bool has_sign = digits.starts_with('-') || digits.starts_with('+');
  auto limbs = parse_limbs(digits.substr(has_sign ? 1 : 0));
  if (!limbs)
    fail(ErrorCode::invalid_argument, "the seed ", quote(digits),
         " is not a decimal or hexadecimal integer");
  return Random(seeded_by(std::move(*limbs)));
}

Random Random::from_string(std::string_view text) {
  const std::string big_endian = std::string(text) + sha512(text);
  std::vector<std::uint32_t> limbs((big_endian.size() + 3) / 4);
  for (std::size_t i = 0; i < big_endian.size(); ++i) {
    const std::uint32_t byte = static_cast<unsigned char>(big_endian[big_endian.size() - 1 - i]);
    limbs[i / 4] |= byte << i % 4 * 8;
  }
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
