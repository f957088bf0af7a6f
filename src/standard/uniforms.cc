#include "standard/uniforms.h"

namespace twistate::detail::standard {
namespace {

template <Library L>
std::size_t bits_per_word(std::uint64_t largest) {
  const std::size_t bits = largest + 1 == 0 ? 64 : std::bit_width(largest + 1) - 1;
  // libstdc++ divides two logarithms, and at these powers of two the quotient falls just short.
  constexpr std::size_t short_by_one[] = {7, 14, 21, 25, 28, 31, 42, 50, 53, 56, 59, 62};
  const bool falls_short = L == Library::libstdcxx && std::has_single_bit(largest + 1) &&
                           std::ranges::binary_search(short_by_one, bits);
  return bits - falls_short;
}

}  // namespace

template <Library L, class T>
T general_canonical(Source source, std::size_t bits) {
  const std::uint64_t largest = with_generator(source, [](auto& rng) { return largest_word(rng); });
  const std::size_t wanted = std::clamp<std::size_t>(bits, 1, std::numeric_limits<T>::digits);
  const std::size_t step = bits_per_word<L>(largest);
  const auto radix = static_cast<ByLibrary<L, long double, T>>(largest) + 1;
  T sum = 0;
  T place = 1;
  for (std::size_t done = 0; done < wanted; done += step) {
    const auto word = with_generator(source, [](auto& rng) -> std::uint64_t { return rng(); });
    sum += static_cast<T>(word) * place;
    place = static_cast<T>(place * radix);
  }
  return L == Library::libstdcxx && !(sum / place < 1) ? largest_canonical<L, T> : sum / place;
}

#define TWISTATE_INSTANTIATE(L, T) template T general_canonical<L, T>(Source, std::size_t);
TWISTATE_FOR_LIBRARIES_AND_REALS(TWISTATE_INSTANTIATE)

}  // namespace twistate::detail::standard
