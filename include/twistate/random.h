// Drop-ins for std::mt19937 and std::mt19937_64, with what it takes to save and load them. C++17.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>

#include "twistate/engine.h"
#include "twistate/files.h"

namespace twistate {
namespace detail::engines {

// An engine with the result type and the constants of std's.
template <class Base, class Result>
class StandardEngine : public Base {
  static constexpr bool wide = Base::word_size == 64;

 public:
  using result_type = Result;
  static constexpr std::size_t shift_size = wide ? 156 : 397;
  static constexpr std::size_t mask_bits = 31;
  static constexpr auto xor_mask = Result(wide ? 0xb5026f5aa96619e9 : 0x9908b0df);
  static constexpr std::size_t tempering_u = wide ? 29 : 11;
  static constexpr auto tempering_d = Result(wide ? 0x5555555555555555 : 0xffffffff);
  static constexpr std::size_t tempering_s = wide ? 17 : 7;
  static constexpr auto tempering_b = Result(wide ? 0x71d67fffeda60000 : 0x9d2c5680);
  static constexpr std::size_t tempering_t = wide ? 37 : 15;
  static constexpr auto tempering_c = Result(wide ? 0xfff7eee000000000 : 0xefc60000);
  static constexpr std::size_t tempering_l = wide ? 43 : 18;
  static constexpr auto initialization_multiplier = Result(wide ? 6364136223846793005 : 1812433253);
  static constexpr Result default_seed = Base::default_seed;
  static constexpr Result min() noexcept { return Base::min(); }
  static constexpr Result max() noexcept { return Base::max(); }

  using Base::Base;
  StandardEngine() = default;
  StandardEngine(const Base& engine) noexcept : Base(engine) {}

  Result operator()() noexcept { return Base::operator()(); }

#ifndef __GLIBCXX__
  // The base takes a last number for libstdc++'s position, but std::discard_block_engine writes its
  // count there.
  template <class Char>
  friend std::basic_istream<Char>& operator>>(std::basic_istream<Char>& in, StandardEngine& rng) {
    return read_text(in, rng, TextForm::std);
  }
#endif

  // The base's ways to make an engine, which here make one of this type.
  [[nodiscard]] static StandardEngine from_os() { return Base::from_os(); }
  template <class... Key>
  [[nodiscard]] static StandardEngine from_key(const Key&... key) {
    return Base::from_key(key...);
  }
  template <class... Ids>
  [[nodiscard]] static StandardEngine keyed(std::uint64_t seed, const Ids&... ids) {
    return Base::keyed(seed, ids...);
  }
  [[nodiscard]] static StandardEngine keyed(std::uint64_t seed,
                                            std::initializer_list<std::uint64_t> ids) {
    return Base::keyed(seed, ids);
  }
  [[nodiscard]] StandardEngine substream(std::uint64_t index) const {
    return Base::substream(index);
  }
};

}  // namespace detail::engines

// Each has all that std's has, and is accepted wherever its base is.
using mt19937 = detail::engines::StandardEngine<Engine, std::uint_fast32_t>;
using mt19937_64 = detail::engines::StandardEngine<Engine64, std::uint_fast64_t>;

}  // namespace twistate
