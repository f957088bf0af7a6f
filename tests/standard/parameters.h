// Random parameters for each distribution: any that the real library survives, in or out of the
// standard's domain. Each choice is a statement or a braced argument, so that their order is fixed.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "dice.h"

namespace script {

struct Choices {
  Dice dice;
  Digest digest;
  bool libcxx;
  bool wild = false;  // parameters may be subnormal or overflow, and so not survive as text

  template <class T>
  T scale() {
    if (wild && dice.one_in(2)) return dice.any_sign(dice.extreme<T>());
    return dice.one_in(4) ? 1 : dice.positive<T>(-8, 8);
  }

  template <class T>
  T place() {
    return dice.one_in(4) ? 0 : dice.any_sign(scale<T>());
  }

  template <class T>
  T shape() {
    if (wild && dice.one_in(4)) return dice.one_in(2) ? 0 : dice.positive<T>(-140, 100);
    return dice.one_in(6) ? static_cast<T>(dice.between(1, 2))
                          : dice.positive<T>(wild ? -12 : -3, 6);
  }

  // From 2^least to 1.
  double chance(int least, bool may_be_certain = true) {
    if (may_be_certain && dice.one_in(30)) return 1;
    return dice.one_in(3) ? 1 - dice.positive<double>(-9, -1) : dice.positive<double>(least, 0);
  }

  double any_chance(int least) {
    if (wild && dice.one_in(2)) return dice.one_in(2) ? 0 : dice.positive<double>(-1060, -1000);
    return chance(least);
  }

  template <class T>
  std::vector<T> weights(std::size_t count) {
    std::vector<T> values(count);
    const bool none = wild && dice.one_in(8);
    const bool equal = dice.one_in(8);
    const int least = wild && dice.one_in(2) ? std::numeric_limits<T>::min_exponent : -4;
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = equal ? 3 : dice.positive<T>(least, dice.one_in(2) ? least + 8 : 12);
      if (none || (i != 0 && dice.one_in(8))) values[i] = 0;
      if (wild && !none && dice.one_in(16)) values[i] = -1;
    }
    return values;
  }

  // Digests the points that it is asked about.
  template <class T>
  auto weigher() {
    return [this](auto point) {
      digest.add(point);
      return dice.positive<T>(-4, 4);
    };
  }

  std::size_t table_size() { return dice.between(0, dice.one_in(20) ? 200 : 9); }
};

template <class T>
inline constexpr int digits = std::numeric_limits<T>::digits;

template <class P, class T>
P uniform_int(Choices& c) {
  if (c.dice.one_in(20)) return c.dice.one_in(2) ? P() : P(std::numeric_limits<T>::min());
  const auto a = static_cast<T>(c.dice.one_in(2) ? 0 : c.dice.bits());
  std::uint64_t span = c.dice.natural(8 * sizeof(T));
  if (c.dice.one_in(4)) span = (std::uint64_t{1} << c.dice.between(0, 63)) - c.dice.between(0, 1);
  const std::uint64_t end = static_cast<std::uint64_t>(a) + span;
  const auto b = static_cast<T>(end);
  const bool may_reverse = c.wild && (c.libcxx || sizeof(T) == 8);
  return may_reverse || a <= b ? P(a, b) : P(b, a);
}

template <class P, class T>
P place_and_scale(Choices& c) {
  return P{c.place<T>(), c.scale<T>()};
}

template <class P, class T>
P one_scale(Choices& c) {
  return P(c.scale<T>());
}

template <class P, class T>
P two_scales(Choices& c) {
  return P{c.scale<T>(), c.scale<T>()};
}

template <class P, class T>
P shape_and_scale(Choices& c) {
  return P{c.shape<T>(), c.scale<T>()};
}

template <class P, class T>
P one_shape(Choices& c) {
  return P(c.shape<T>());
}

template <class P, class T>
P two_shapes(Choices& c) {
  return P{c.shape<T>(), c.shape<T>()};
}

template <class P, class T>
P bernoulli(Choices& c) {
  return P(c.wild && c.dice.one_in(4) ? c.scale<double>() : c.any_chance(-6));
}

// A count of one byte is printed as a character, and white space would not be read back.
template <class T>
T count_below(Choices& c, int width) {
  const auto count = static_cast<T>(c.dice.natural(std::min(width, digits<T>)));
  return sizeof(T) == 1 && (count == ' ' || (count >= '\t' && count <= '\r')) ? 14 : count;
}

template <class P, class T>
P binomial(Choices& c) {
  // libc++ may walk over every count. libstdc++ slows down once 32 * t wraps.
  const bool huge = !c.libcxx && c.dice.one_in(sizeof(T) == 8 ? 10 : 100);
  T t = count_below<T>(c, huge ? 40 : 14);
  if (sizeof(T) == 1 && c.dice.one_in(8)) t = std::numeric_limits<T>::max();
  // Its search overflows a byte, and would hang if that is signed or the last chance is 0.
  if (c.libcxx && digits<T> == 7 && t > 63) t = 63;
  if (c.libcxx && digits<T> == 8 && t + 1 == 256) return P(t, 1 - c.dice.positive<double>(-12, -1));
  if (huge && sizeof(T) == 4 && c.dice.one_in(2))
    t = static_cast<T>((std::uint64_t{1} << 30) | c.dice.between(1, 9));
  if (huge && t % (1LL << 27) == 0) t = 100;  // libstdc++ hangs where 4 * t wraps to 0
  if (!c.libcxx && c.wild && c.dice.one_in(8)) return P(t, c.dice.one_in(2) ? -0.25 : 1.25);
  return P(t, huge && sizeof(T) == 4 ? c.dice.positive<double>(-26, -16) : c.any_chance(-8));
}

template <class P, class T>
P poisson(Choices& c) {
  if (c.wild && c.dice.one_in(2)) {
    if (c.libcxx) return P(c.dice.extreme<double>());
    return P(c.dice.one_in(2) ? 0 : c.dice.any_sign(c.dice.positive<double>(-1060, 2)));
  }
  return P(c.dice.one_in(6) ? c.dice.positive<double>(6, std::min(digits<T>, 44))
                            : c.dice.positive<double>(c.dice.one_in(3) ? -4 : 3, 6));
}

// For types of one byte libc++ can multiply an infinite gamma by the odds, and hangs if they are 0.
template <class P, class T>
P geometric(Choices& c) {
  return P(c.chance(c.dice.one_in(4) ? -std::min(digits<T> + 2, 50) : -6, sizeof(T) > 1));
}

// The bounds keep libstdc++'s inner Poisson mean within the type, beyond which it hangs.
template <class P, class T>
P negative_binomial(Choices& c) {
  if (c.libcxx) return P{count_below<T>(c, 9), c.chance(-12, sizeof(T) > 1)};
  if (sizeof(T) == 1) return P{count_below<T>(c, 5), 1 - c.dice.positive<double>(-5, -2)};
  return P{count_below<T>(c, 9), c.chance(sizeof(T) == 2 ? -4 : -12)};
}

template <class P, class T>
P discrete(Choices& c) {
  const std::size_t size = c.table_size();
  if (c.dice.one_in(4)) return P{size, c.place<double>(), c.scale<double>(), c.weigher<double>()};
  if (c.dice.one_in(8)) return P{c.dice.positive<double>(-2, 2), 1.0, 0.0, 2.5};
  const std::vector<double> weights = c.weights<double>(size);
  return P(weights.begin(), weights.end());
}

template <class P, class T>
P piecewise(Choices& c) {
  const std::size_t size = c.table_size();
  if (c.dice.one_in(4)) {
    const T low = c.dice.one_in(3) ? 0 : -c.dice.positive<T>(-8, 8);
    const T high = c.dice.one_in(3) ? 1 : c.dice.positive<T>(-8, 8);
    return P(size, low, high, c.weigher<T>());
  }
  if (c.dice.one_in(6)) {
    return P({-c.dice.positive<T>(-2, 2), T{0}, c.dice.positive<T>(-2, 2)}, c.weigher<T>());
  }
  const int least = std::numeric_limits<T>::min_exponent;
  const int unit = c.wild ? c.dice.between(least, -least - 30) : -16;
  std::vector<T> edges(size);
  int edge = c.dice.one_in(2) ? 0 : -c.dice.between(1, 1 << 18);
  const bool even = c.dice.one_in(4);
  for (T& value : edges) {
    value = std::ldexp(static_cast<T>(edge), unit);
    edge += even ? 1 << 16 : c.dice.between(1, 1 << 16);
  }
  const std::vector<T> weights = c.weights<T>(size);
  return P(edges.begin(), edges.end(), weights.begin());
}

}  // namespace script
