// Polynomials over GF(2), modulo MT19937's characteristic polynomial.
//
// Multiplying by t stands for one step along the stream, so the remainder of t^n moves a window of
// 624 untempered words n steps on (Haramoto, Matsumoto, Nishimura, Panneton and L'Ecuyer, 2008).
#pragma once

#include <array>
#include <cstdint>

#include "kernels/polynomial.h"
#include "mt/recurrence.h"
#include "twistate/jump.h"

namespace twistate {

using Polynomial = std::array<std::uint64_t, kernel::polynomial_limbs>;

Polynomial power_of_t(const Distance& exponent);

void square(Polynomial& polynomial);

// `polynomial` must not be zero.
Polynomial inverse(const Polynomial& polynomial);

// The low 31 bits of the window's first word are ignored; those of the result fit the recurrence.
Block apply_to_window(const Polynomial& polynomial, const Block& window);

// Numbers the windows so that polynomial_of(apply_to_window(p, w)) is p * polynomial_of(w).
Polynomial polynomial_of(const Block& window);

}  // namespace twistate
