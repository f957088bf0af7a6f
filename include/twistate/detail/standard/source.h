// The generators that the standard libraries' distributions draw from.
#pragma once

#include <cstdint>
#include <type_traits>

#include "twistate/engine.h"
#include "twistate/random.h"

namespace twistate::detail::standard {

// Any uniform random bit generator that is not ours. Its words are counted from its min(), which
// libstdc++'s real distributions do not need to be static or constant.
struct Foreign {
  std::uint64_t operator()() const { return next(generator); }

  void* generator;
  std::uint64_t (*next)(void*);
  std::uint64_t largest;
};

constexpr std::uint64_t largest_word(const Engine&) { return Engine::max(); }
constexpr std::uint64_t largest_word(const Engine64&) { return Engine64::max(); }
constexpr std::uint64_t largest_word(const Foreign& rng) { return rng.largest; }

// Gives an Engine&, an Engine64& or a Foreign. A class that a user derives from an engine is
// foreign, since it may have an operator() of its own.
template <class G>
decltype(auto) adapt(G& generator) {
  if constexpr (std::is_same_v<G, Engine> || std::is_same_v<G, mt19937>) {
    return static_cast<Engine&>(generator);
  } else if constexpr (std::is_same_v<G, Engine64> || std::is_same_v<G, mt19937_64>) {
    return static_cast<Engine64&>(generator);
  } else {
    static_assert(sizeof(generator()) <= 8, "a generator's words may have at most 64 bits");
    const auto next = [](void* erased) -> std::uint64_t {
      G& typed = *static_cast<G*>(erased);
      return static_cast<std::uint64_t>(typed() - typed.min());
    };
    return Foreign{const_cast<std::remove_const_t<G>*>(&generator), next,
                   static_cast<std::uint64_t>(generator.max() - generator.min())};
  }
}

// Any of the three, in two registers, so that the library compiles each algorithm once.
struct Source {
  enum class Kind { engine, engine64, foreign };

  Source(Engine& engine) : rng(&engine), kind(Kind::engine) {}
  Source(Engine64& engine) : rng(&engine), kind(Kind::engine64) {}
  Source(Foreign& foreign) : rng(&foreign), kind(Kind::foreign) {}

  void* rng;
  Kind kind;
};

}  // namespace twistate::detail::standard
