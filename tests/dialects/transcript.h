// The calls that a real peer made. tools/record/transcript.py describes the format.
#pragma once

#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "twistate/any_integer.h"
#include "twistate/snapshot.h"

namespace twistate::test {

// The arguments of one call. Asking for the wrong type fails the test.
struct Arguments {
  std::vector<std::string> tokens;

  [[nodiscard]] bool is_none(std::size_t i) const { return tokens.at(i) == "none"; }
  [[nodiscard]] bool is_negative(std::size_t i) const { return tokens.at(i)[0] == '-'; }
  [[nodiscard]] const std::string& text(std::size_t i) const { return tokens.at(i); }
  [[nodiscard]] bool flag(std::size_t i) const { return integer(i) != 0; }
  [[nodiscard]] std::int64_t integer(std::size_t i) const;
  [[nodiscard]] std::uint64_t natural(std::size_t i) const;
  [[nodiscard]] AnyInteger any_integer(std::size_t i) const;
  [[nodiscard]] double real(std::size_t i) const;
  [[nodiscard]] std::string bytes(std::size_t i) const;
  [[nodiscard]] std::vector<std::int64_t> integers(std::size_t i) const;
  [[nodiscard]] std::vector<std::uint32_t> words(std::size_t i) const;
  [[nodiscard]] std::vector<double> reals(std::size_t i) const;
};

// What a call gave: reals as the bits of a double, integers modulo 2^64.
struct Values {
  Values() = default;

  template <class T>
  Values(const std::vector<T>& values) : Values(std::span<const T>(values)) {}

  template <class T>
  Values(std::span<T> values) {
    bits.reserve(values.size());
    for (const T value : values) {
      if constexpr (std::is_floating_point_v<T>) {
        bits.push_back(std::bit_cast<std::uint64_t>(static_cast<double>(value)));
      } else if constexpr (std::is_class_v<T>) {  // a real of 16 bits, recorded with one NaN
        const double wide = value;
        bits.push_back(std::bit_cast<std::uint64_t>(std::isnan(wide) ? std::abs(wide) : wide));
      } else {
        bits.push_back(static_cast<std::uint64_t>(value));
      }
    }
  }

  std::vector<std::uint64_t> bits;
};

// The values of a bulk call, `fill(std::vector<T>&)`.
template <class T, class Fill>
Values filled(std::size_t count, const Fill& fill) {
  std::vector<T> values(count);
  fill(values);
  return values;
}

// The values of `count` scalar calls.
template <class Draw>
Values repeated(std::size_t count, const Draw& draw) {
  std::vector<decltype(draw())> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i) values.push_back(draw());
  return values;
}

// The calls of a transcript that are no row of the generator's table.
template <class Generator>
using Calls = std::map<std::string, std::function<Values(Generator&, const Arguments&)>>;

// A generator with its type erased.
struct Subject {
  std::function<void()> reset;
  std::function<Snapshot()> snapshot;
  std::function<void(const Snapshot&)> restore;
  std::function<Values(const std::string&, const Arguments&)> call;
  std::set<std::string> libm_calls;  // whose reals get a tolerance under another libm
  std::set<std::string> required_calls;
};

void replay_subject(const std::string& name, const Subject& subject);

}  // namespace twistate::test
