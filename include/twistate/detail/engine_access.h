// Not for use outside twistate: what samplers need of an engine's inside.
#pragma once

#include <cstddef>
#include <cstdint>

#include "twistate/engine.h"

namespace twistate::detail {

struct EngineAccess {
  template <class Rng>
  static std::size_t buffered_words(const Rng& rng) noexcept {
    return Rng::state_size - rng.position_;
  }

  // The undrawn words of the current block, at least one. Looking may twist, so consume at least
  // one afterwards: otherwise the POD would differ from the one that single draws leave.
  template <class Rng>
  static const auto* peek(Rng& rng) noexcept {
    if (rng.position_ == Rng::state_size) rng.refill();
    return rng.words_ + rng.position_;
  }

  template <class Rng>
  static void consume(Rng& rng, std::size_t words) noexcept {
    move_to(rng, rng.position_ + words);
  }

  // Two words for one check of the position, the first as the low half.
  static std::uint64_t low_then_high(Engine& rng) noexcept {
    const std::size_t position = rng.position_;
    if (__builtin_expect(position >= Engine::state_size - 1, 0)) {
      const std::uint64_t low = rng();
      return std::uint64_t{rng()} << 32 | low;
    }
    move_to(rng, position + 2);
    const std::uint32_t* words = rng.words_ + position;
    return std::uint64_t{words[1]} << 32 | words[0];
  }

  // An entry of Ahead starts where the one before it ends. `starts` holds that position with the
  // kind of value, so an entry is never taken once any other draw has passed its start.
  static constexpr unsigned position_bits = 10;

  template <class Rng>
  static std::uint16_t start(const Rng& rng, unsigned kind, std::size_t words_on = 0) noexcept {
    return static_cast<std::uint16_t>((kind << position_bits) + rng.position_ + words_on);
  }

  template <class Rng>
  static Ahead& ahead(Rng& rng) noexcept {
    return rng.ahead_;
  }

  template <class T, class Rng>
  static T* values_ahead(Rng& rng) noexcept {
    if constexpr (sizeof(T) == 4) {
      return rng.ahead_.floats;
    } else {
      return rng.ahead_.doubles;
    }
  }

  template <class Rng>
  static bool has_ahead(const Rng& rng, unsigned kind) noexcept {
    return rng.ahead_.starts[rng.ahead_.next] == start(rng, kind);
  }

  // Consumes the words of the next entry, and returns its index.
  template <class Rng>
  static std::size_t take_ahead(Rng& rng) noexcept {
    const std::size_t index = rng.ahead_.next++;
    move_to(rng, rng.ahead_.starts[index + 1] % (1U << position_bits));
    return index;
  }

 private:
  template <class Rng>
  static void move_to(Rng& rng, std::size_t position) noexcept {
    rng.position_ = static_cast<typename Rng::Position>(position);
  }
};

}  // namespace twistate::detail
