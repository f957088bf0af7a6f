#include "base/crc64.h"

#include <array>
#include <cstring>

#if defined(__x86_64__)
#include <immintrin.h>
#define TWISTATE_CARRYLESS [[gnu::target("pclmul")]]
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#define TWISTATE_CARRYLESS
#endif

#include "base/byte_order.h"

namespace twistate {
namespace {

constexpr std::uint64_t polynomial = 0xc96c5795d7870f42;

// tables[k][b] is the remainder of byte b followed by k zero bytes, so a step takes eight bytes.
constexpr auto tables = [] {
  std::array<std::array<std::uint64_t, 256>, 8> result{};
  for (std::size_t byte = 0; byte < 256; ++byte) {
    std::uint64_t remainder = byte;
    for (auto& table : result) {
      for (int bit = 0; bit < 8; ++bit) remainder = (remainder >> 1) ^ (remainder & 1) * polynomial;
      table[byte] = remainder;
    }
  }
  return result;
}();

std::uint64_t by_tables(std::string_view bytes, std::uint64_t crc) noexcept {
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const std::uint64_t mixed = crc ^ load_little_endian<std::uint64_t>(&bytes.front());
    crc = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < 8; ++i) crc ^= tables[7 - i][(mixed >> (8 * i)) & 0xff];
  }
  for (const char byte : bytes)
    crc = (crc >> 8) ^ tables[0][static_cast<unsigned char>(crc ^ byte)];
  return crc;
}

#ifdef TWISTATE_CARRYLESS
// Folding (Gopal and others, "Fast CRC computation for generic polynomials using PCLMULQDQ", 2009):
// 16 bytes times a power of x leave the same remainder when they are added to later bytes.
using Lane = std::uint64_t __attribute__((vector_size(16)));

// x^n modulo the polynomial, with x^0 as the highest bit.
constexpr std::uint64_t power_of_x(std::size_t n) {
  std::uint64_t power = std::uint64_t{1} << 63;
  for (; n > 0; --n) power = (power >> 1) ^ (power & 1) * polynomial;
  return power;
}

// What moves a lane on by that many bytes. A product of reflected numbers gains an x by itself.
template <std::size_t Bytes>
constexpr Lane factors = {power_of_x(8 * Bytes + 63), power_of_x(8 * Bytes - 1)};

constexpr std::size_t lane_count = 8;

#if defined(__x86_64__)
bool can_fold() { return __builtin_cpu_supports("pclmul"); }

TWISTATE_CARRYLESS Lane fold(Lane lane, Lane by) {
  const auto a = reinterpret_cast<__m128i>(lane), b = reinterpret_cast<__m128i>(by);
  return reinterpret_cast<Lane>(_mm_clmulepi64_si128(a, b, 0x00) ^
                                _mm_clmulepi64_si128(a, b, 0x11));
}

// The main loop of by_folding, two lanes at a time.
[[gnu::target("avx2,vpclmulqdq")]] void fold_pairs(Lane* lanes, std::string_view& bytes) {
  constexpr std::size_t step = lane_count * sizeof(Lane);
  const __m256i by = _mm256_broadcastsi128_si256(reinterpret_cast<__m128i>(factors<step>));
  __m256i pairs[lane_count / 2];
  std::memcpy(pairs, lanes, step);
  for (; bytes.size() >= step; bytes.remove_prefix(step)) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lane_count / 2; ++i) {
      pairs[i] = _mm256_clmulepi64_epi128(pairs[i], by, 0x00) ^
                 _mm256_clmulepi64_epi128(pairs[i], by, 0x11) ^
                 _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&bytes[32 * i]));
    }
  }
  std::memcpy(lanes, pairs, step);
}
#else
bool can_fold() { return (::getauxval(AT_HWCAP) & HWCAP_PMULL) != 0; }

// Compilers disagree on how to allow the intrinsics in a single function.
Lane fold(Lane lane, Lane by) {
  Lane low, high;
  asm(".arch_extension aes\n\tpmull %0.1q, %2.1d, %3.1d\n\tpmull2 %1.1q, %2.2d, %3.2d"
      : "=&w"(low), "=w"(high)
      : "w"(lane), "w"(by));
  return low ^ high;
}
#endif

Lane lane_at(const char* bytes) {
  Lane lane;
  std::memcpy(&lane, bytes, sizeof lane);
  return lane;
}

// `bytes` fill all the lanes at least once.
TWISTATE_CARRYLESS std::uint64_t by_folding(std::string_view bytes, std::uint64_t crc) noexcept {
  constexpr std::size_t step = lane_count * sizeof(Lane);
  Lane lanes[lane_count];
  std::memcpy(lanes, bytes.data(), step);
  lanes[0] ^= Lane{crc, 0};
  bytes.remove_prefix(step);
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("vpclmulqdq"))
    fold_pairs(lanes, bytes);
#endif
  for (; bytes.size() >= step; bytes.remove_prefix(step)) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lane_count; ++i)
      lanes[i] = fold(lanes[i], factors<step>) ^ lane_at(&bytes[sizeof(Lane) * i]);
  }
  Lane sum = lanes[0];
  for (std::size_t i = 1; i < lane_count; ++i) sum = fold(sum, factors<sizeof sum>) ^ lanes[i];
  for (; bytes.size() >= sizeof sum; bytes.remove_prefix(sizeof sum))
    sum = fold(sum, factors<sizeof sum>) ^ lane_at(&bytes.front());
  return by_tables(bytes, by_tables({reinterpret_cast<const char*>(&sum), sizeof sum}, 0));
}
#endif

}  // namespace

std::uint64_t crc64(std::string_view bytes, std::uint64_t crc) noexcept {
#ifdef TWISTATE_CARRYLESS
  if (bytes.size() >= lane_count * sizeof(Lane) && can_fold()) return ~by_folding(bytes, ~crc);
#endif
  return ~by_tables(bytes, ~crc);
}

}  // namespace twistate
