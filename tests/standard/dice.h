// The script's own choices and its digest. Both work on bits, so that no compiler flag changes
// them.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>
#include <string>
#include <type_traits>
#include <vector>

namespace script {

inline std::uint64_t mix(std::uint64_t x) {  // SplitMix64's
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  int between(int least, int most) { return least + static_cast<int>(bits() % (most - least + 1)); }
  bool one_in(int n) { return between(1, n) == 1; }

  // Below 2^width, with every size equally likely.
  std::uint64_t natural(int width) {
    const int kept = between(0, width);
    return kept == 0 ? 0 : bits() >> (64 - kept);
  }

  // From 2^least up to 2^most. An exponent below the type's own gives a subnormal.
  template <class T>
  T positive(int least, int most) {
    using Limits = std::numeric_limits<T>;
    const int exponent = between(least, most - 1);
    std::uint64_t digits = bits() | std::uint64_t{1} << 63;
    if (one_in(4)) digits &= ~std::uint64_t{0} << between(60, 63);
    if constexpr (Limits::digits > 53) {
      return std::ldexp(static_cast<T>(digits), exponent - 63);
    } else {
      const int biased = exponent + Limits::max_exponent - 1;
      auto pattern = static_cast<Bits<T>>(digits >> (64 - Limits::digits));
      pattern = biased > 0 ? pattern + (Bits<T>(biased - 1) << (Limits::digits - 1))
                           : pattern >> (1 - biased);
      T value;
      std::memcpy(&value, &pattern, sizeof value);
      return value;
    }
  }

  template <class T>
  T any_sign(T value) {
    if (one_in(2)) {  // -ffast-math may lose the sign of a zero
      auto* const bytes = reinterpret_cast<unsigned char*>(&value);
      bytes[std::numeric_limits<T>::digits == 64 ? 9 : sizeof(T) - 1] ^= 0x80;
    }
    return value;
  }

  // Zero, or any finite size, mostly at the ends of the type's range.
  template <class T>
  T extreme() {
    constexpr int top = std::numeric_limits<T>::max_exponent;
    const int choice = between(0, 4);
    if (choice == 0) return 0;
    if (choice == 1) return positive<T>(top - 8, top);
    return positive<T>(-top - 16, choice == 2 ? top : -top + 16);
  }

 private:
  std::uint64_t state_;
};

// With TWISTATE_TRACE set to the start of a line's name, this prints all that the line digests.
class Digest {
 public:
  explicit Digest(const std::string& name) {
    const char* const wanted = std::getenv("TWISTATE_TRACE");
    traced_ = wanted != nullptr && name.rfind(wanted, 0) == 0;
  }

  template <class T>
  void add(const T& value) {
    if (traced_) std::cerr << std::hexfloat << +value << '\n';
    if constexpr (std::is_integral_v<T>) {
      add_bits(static_cast<std::uint64_t>(value));
    } else if constexpr (std::numeric_limits<T>::digits > 53) {
      std::uint64_t parts[2] = {};
      std::memcpy(parts, &value, 10);
      const bool is_nan = (parts[1] & 0x7fff) == 0x7fff && parts[0] << 1 != 0;
      for (const std::uint64_t part : parts) add_bits(is_nan ? 1 : part);
    } else {
      Bits<T> pattern = 0;
      std::memcpy(&pattern, &value, sizeof value);
      const Bits<T> infinite = ~Bits<T>{0} << std::numeric_limits<T>::digits;
      add_bits(Bits<T>(pattern << 1) > infinite ? 1 : pattern);  // the sign of a NaN is anyone's
    }
  }

  template <class T>
  void add(const std::vector<T>& values) {
    add(values.size());
    for (const T& value : values) add(value);
  }

  void add(const std::string& text) {
    if (traced_) std::cerr << text << '\n';
    for (std::size_t i = 0; i < text.size(); ++i) {
      if (text.compare(i, 4, "-nan") != 0) add_bits(static_cast<unsigned char>(text[i]));
    }
  }

  std::uint64_t value() const { return value_; }

 private:
  void add_bits(std::uint64_t bits) { value_ = mix(value_ + 1) ^ bits; }

  std::uint64_t value_ = 0;
  bool traced_;
};

}  // namespace script
