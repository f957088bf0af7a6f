// What the inline draws of uniforms, normals and exponentials leave to the library.
#include <bit>
#include <cstdint>

#include "base/fail.h"
#include "standard/flushing.h"
#include "standard/uniforms.h"
#include "twistate/detail/standard/canonical.h"
#include "twistate/detail/standard/exponential.h"
#include "twistate/detail/standard/normal.h"
#include "twistate/detail/standard/uniform_int.h"
#include "twistate/detail/standard/uniform_real.h"

namespace twistate::detail::standard {
namespace {

template <class Rng>
std::uint64_t libstdcxx_up_to(Rng& rng, std::uint64_t last) {
  const std::uint64_t largest = largest_word(rng);
  if (last == largest) return rng();
  if (last > largest) {  // the leading digits in the generator's radix, then the last
    for (;;) {
      const std::uint64_t base = (largest + 1) * libstdcxx_up_to(rng, last / (largest + 1));
      if (const std::uint64_t digit = rng(); digit <= last - base) return base + digit;
    }
  }
  if (largest == UINT64_MAX) return lemire_up_to(last, rng);
  if (largest == UINT32_MAX) {
    return lemire_up_to(static_cast<std::uint32_t>(last), rng);
  }
  const std::uint64_t share = largest / (last + 1);
  for (;;) {
    if (const std::uint64_t value = rng() / share; value <= last) return value;
  }
}

// As the standard's independent_bits_engine: even shares from as few words as waste little.
template <class Rng>
std::uint64_t independent_bits(Rng& rng, int width) {
  const std::uint64_t radix = largest_word(rng) + 1;
  if (radix == 0) return rng() & UINT64_MAX >> (64 - width);
  const auto usable = [radix](int bits) { return radix >> bits << bits; };
  const int most = static_cast<int>(std::bit_width(radix)) - 1;
  int words = (width + most - 1) / most;
  if (radix - usable(width / words) > usable(width / words) / words) ++words;
  std::uint64_t value = 0;
  for (int i = 0; i < words; ++i) {
    const int bits = (width + i) / words;
    std::uint64_t word = rng();
    while (word >= usable(bits)) word = rng();
    value = value << bits | (word & ((std::uint64_t{1} << bits) - 1));
  }
  return value;
}

template <class Rng>
std::uint64_t libcxx_up_to(Rng& rng, std::uint64_t last) {
  if (last == 0) return 0;
  for (;;) {
    const std::uint64_t value = independent_bits(rng, static_cast<int>(std::bit_width(last)));
    if (value <= last) return value;
  }
}

}  // namespace

template <Library L>
std::uint64_t draw_up_to(Source source, std::uint64_t last) {
  return with_generator(source, [last](auto& rng) {
    return L == Library::libstdcxx ? libstdcxx_up_to(rng, last) : libcxx_up_to(rng, last);
  });
}

void refuse_reversed_range(std::int64_t a, std::int64_t b) {
  fail(ErrorCode::invalid_argument, "uniform_int_distribution: a is ", a, ", above b, which is ",
       b);
}

template <Library L, class T>
T draw_canonical(Source source, std::size_t bits) {
  if (bits >= std::numeric_limits<T>::digits) return canonical<L, T>(source);
  return general_canonical<L, T>(source, bits);
}

template <Library L, class T>
NormalPair<T> draw_pair(Source source) {
  return polar_pair<L, T>(source);
}

template <class T>
T place_between(T u, T a, T b) noexcept {
  return carefully_unless(is_moderate(a) && is_moderate(b), [=] { return u * (b - a) + a; });
}

template <Library L, class T>
T draw_exponential(Source source, T lambda) {
  const T e = unit_exponential<L, T>(source);
  return unflushed([=] { return e / lambda; });
}

template <class T>
T scale_normal(T z, T mean, T stddev) noexcept {
  return carefully_unless(is_moderate(mean) && is_moderate(stddev),
                          [=] { return z * stddev + mean; });
}

template std::uint64_t draw_up_to<Library::libstdcxx>(Source, std::uint64_t);
template std::uint64_t draw_up_to<Library::libcxx>(Source, std::uint64_t);

#define TWISTATE_INSTANTIATE(L, T)                      \
  template T draw_canonical<L, T>(Source, std::size_t); \
  template T draw_exponential<L>(Source, T);            \
  template NormalPair<T> draw_pair<L, T>(Source);
TWISTATE_FOR_LIBRARIES_AND_REALS(TWISTATE_INSTANTIATE)

#define TWISTATE_INSTANTIATE_FOR(T)           \
  template T place_between(T, T, T) noexcept; \
  template T scale_normal(T, T, T) noexcept
TWISTATE_INSTANTIATE_FOR(float);
TWISTATE_INSTANTIATE_FOR(double);
TWISTATE_INSTANTIATE_FOR(long double);

}  // namespace twistate::detail::standard
