// A law is all that is one distribution's own. Distribution (distribution.h) and its param_type
// both derive from it, so its public part is the standard's constructors and accessors.
//
// The caller's flags reach these headers, so arithmetic that rounds goes through detail/rounded.h.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "twistate/detail/standard/source.h"
#include "twistate/export.h"

namespace twistate::detail::standard {

enum class Library { libstdcxx, libcxx };

template <Library L, class InLibstdcxx, class InLibcxx>
using ByLibrary = std::conditional_t<L == Library::libstdcxx, InLibstdcxx, InLibcxx>;

// JSON holds every field. A role says how the library's text and == treat it.
enum class Role {
  ordinary,
  inner_normal,    // a spare that is printed as a whole standard normal distribution
  read_as_double,  // whatever its type
  uncompared,
  unprinted,  // and uncompared
};

struct Field {
  constexpr Field(const char* key, Role use = Role::ordinary) : name(key), role(use) {}

  const char* name;
  Role role;
};

// The second normal of a pair, before it is scaled.
template <class T>
struct Spare {
  friend bool operator==(const Spare& a, const Spare& b) {
    return a.held == b.held && (!a.held || a.value == b.value);
  }

  T value = 0;
  bool held = false;
};

// Hidden state: what a distribution has and its param_type lacks.
struct NothingHidden {
  template <class Visit, class... Self>
  static void fields(Visit&, Self&...) {}
  void restore() {}
};

template <class T, Role Use>
struct HiddenSpare : Spare<T> {
  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit(
        {"spare", Use},
        static_cast<std::conditional_t<std::is_const_v<Self>, const Spare<T>, Spare<T>>&>(self)...);
  }
  void restore() {}
};

// The defaults. A law hides those that do not suit it, and adds:
//
//   name                         as in std
//   fields(visit, self...)       calls visit(field, self.member...) in the order of the text
//   draw(rng, hidden) const      rng is an Engine&, an Engine64& or a Foreign&; a Source takes all
template <Library L, class T>
class Law {
 public:
  using result_type = T;

 protected:
  static constexpr Library library = L;
  using Hidden = NothingHidden;

  // If set, there is fill_values(rng, hidden, out, count) const, for Engine& and Engine64&.
  static constexpr bool has_own_fill = false;
  // If set, parameters given for one call go to draw_with(given, rng, hidden) const.
  static constexpr bool has_draw_with = false;
  // If set, there are write(writer) const and read(reader), and the text ignores `fields`.
  static constexpr bool has_own_text = false;

  // Prepares the hidden state of a new distribution.
  template <class State>
  void start(State&) const {}
  // Follows the reading of `fields`. Throws Error if they do not fit each other.
  void restore() {}

  T least() const { return 0; }
  T most() const { return std::numeric_limits<T>::max(); }
};

template <Library L, class T>
class IntegerLaw : public Law<L, T> {
  static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8,
                "the result type must be an integer type of at most 64 bits");

 protected:
  static constexpr auto type_max = static_cast<std::uint64_t>(std::numeric_limits<T>::max());
};

template <class T>
inline constexpr bool is_real =
    std::is_same_v<T, float> || std::is_same_v<T, double> || std::is_same_v<T, long double>;

// On the half line.
template <Library L, class T>
class RealLaw : public Law<L, T> {
  static_assert(is_real<T>, "the result type must be float, double or long double");

 protected:
  T most() const {
    // Clang warns of infinity() under -ffast-math.
    return L == Library::libstdcxx ? std::numeric_limits<T>::max() : T{__builtin_huge_valf()};
  }
};

template <Library L, class T>
class WholeLineLaw : public RealLaw<L, T> {
 protected:
  T least() const { return -this->most(); }
};

template <class Base, int DefaultA>
class WithAAndB : public Base {
  using Real = typename Base::result_type;

 public:
  WithAAndB() : WithAAndB(DefaultA) {}
  explicit WithAAndB(Real a, Real b = 1) : a_(a), b_(b) {}
  Real a() const { return a_; }
  Real b() const { return b_; }

 protected:
  template <class Visit, class... Self>
  static void fields(Visit& visit, Self&... self) {
    visit("a", self.a_...);
    visit("b", self.b_...);
  }

 private:
  Real a_;
  Real b_;
};

}  // namespace twistate::detail::standard
