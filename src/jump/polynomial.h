// Polynomials over GF(2), modulo an engine's characteristic polynomial.
//
// Multiplying by t stands for one step along the stream, so the remainder of t^n moves a window
// n steps on (Haramoto, Matsumoto, Nishimura, Panneton and L'Ecuyer, 2008).
#pragma once

#include "kernels/polynomial.h"
#include "twistate/jump.h"

namespace twistate {

// The parameter keeps one engine's polynomials from the other's windows.
template <class Word>
struct Polynomial : kernel::PolynomialBits {
  void square() { kernel::square_polynomial<Word>(data()); }
};

template <class Word>
Polynomial<Word> power_of_t(const Distance& exponent);

// `polynomial` must not be zero.
template <class Word>
Polynomial<Word> inverse(const Polynomial<Word>& polynomial);

// The lower bits of the window's first word are ignored; those of the result fit the recurrence.
template <class Word>
BlockOf<Word> apply_to_window(const Polynomial<Word>& polynomial, BlockOf<Word> window);

// Numbers the windows so that polynomial_of(apply_to_window(p, w)) is p * polynomial_of(w).
template <class Word>
Polynomial<Word> polynomial_of(const BlockOf<Word>& window);

}  // namespace twistate
