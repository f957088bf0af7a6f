// What the tables of calls are written in. The command, the Python binding, its stubs and the
// transcript replay all walk those tables, which therefore use only the public API. A row is
//
//   row(signature, callee, dtypes<...>, {notes}, parameters...);
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>

#include "twistate/any_integer.h"

// All overloads of a generator's member, as one function of the generator and the arguments.
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a name
#define TWISTATE_MEMBER(member)                                                     \
  twistate::calls::callee(                                                          \
      #member,                                                                      \
      [](auto& rng, auto&&... rest) -> decltype(rng.member(rest...)) {              \
        return rng.member(rest...);                                                 \
      },                                                                            \
      [](auto dtype, auto& rng,                                                     \
         auto... rest) -> decltype(rng.template member<decltype(dtype)>(rest...)) { \
        return rng.template member<decltype(dtype)>(rest...);                       \
      })
// NOLINTEND(bugprone-macro-parentheses)

// The same for fill_NAME, one of our own samplers.
#define TWISTATE_FILL(name) \
  twistate::calls::callee(  \
      #name, [](auto&&... all) { twistate::fill_##name(all...); }, nullptr)

namespace twistate::calls {

// Each generator's specialisation has `static void rows(const auto& row)`.
template <class Generator>
struct Table;

// How Python spells a call.
enum class Signature {
  size_last,   // name(parameters..., size=None, dtype=None, *, out=None)
  size_first,  // name(n=None, parameters..., *, dtype=None, out=None)
  in_place,    // name(out, parameters...)
  functions,   // name(rng, parameters..., *, dtype=None) and fill_name(rng, out, parameters...)
  by_hand,     // in a way of its own, so its binding and its stub are written by hand
};
inline constexpr std::integral_constant<Signature, Signature::size_last> size_last;
inline constexpr std::integral_constant<Signature, Signature::size_first> size_first;
inline constexpr std::integral_constant<Signature, Signature::in_place> in_place;
inline constexpr std::integral_constant<Signature, Signature::functions> functions;
inline constexpr std::integral_constant<Signature, Signature::by_hand> by_hand;

template <class Call, class TypedDraw>
struct Callee : Call {
  const char* name;
  TypedDraw typed_draw;  // a single draw that takes its dtype as a template argument
};

template <class Call, class TypedDraw>
constexpr Callee<Call, TypedDraw> callee(const char* name, Call call, TypedDraw typed_draw) {
  return {call, name, typed_draw};
}

// The element types that a call fills. The first is the default.
template <class Default, class... Others>
struct Dtypes {
  using First = Default;
  template <class T>
  static constexpr bool has = std::is_same_v<T, Default> || (std::is_same_v<T, Others> || ...);
};
template <class... Ts>
inline constexpr Dtypes<Ts...> dtypes;

struct Notes {
  std::string_view kind{};  // of `twistate draw`, whose options give the parameters, in order
  bool libm = false;        // its reals depend on the C library
  bool threaded = false;    // a fill can use several threads
  const char* doc = "";     // Python's docstring
};

// A parameter, under its name in Python.
template <class T>
struct Required {
  using Type = T;
  const char* name;
};

template <class T, class Literal = T>
struct Optional : Required<T> {
  Literal fallback;
};

constexpr Required<double> real(const char* name) { return {name}; }
constexpr Optional<double> real(const char* name, double fallback) { return {{name}, fallback}; }
constexpr Optional<bool> flag(const char* name, bool fallback) { return {{name}, fallback}; }

// A call that takes a list draws rows of values, each as long as the list. It is `by_hand`.
using List = std::span<const double>;
constexpr Required<List> reals(const char* name) { return {name}; }

template <class T = AnyInteger>
constexpr Required<T> whole(const char* name) {
  return {name};
}
template <class T = AnyInteger>
constexpr Optional<T, int> whole(const char* name, int fallback) {
  return {{name}, fallback};
}

}  // namespace twistate::calls
