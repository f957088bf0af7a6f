// generate_canonical.
#pragma once

#include <cstddef>

#include "twistate/standard/law.h"

namespace twistate::detail::standard {

template <Library L, class T>
TWISTATE_API T draw_canonical(Source source, std::size_t bits);

template <Library L, class T, std::size_t Bits, class Rng>
T generate_canonical(Rng& rng) {
  static_assert(is_real<T>, "the result type must be float, double or long double");
  return draw_canonical<L, T>(rng, Bits);
}

}  // namespace twistate::detail::standard
