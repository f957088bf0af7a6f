// What the dialects' classes have in common.
#pragma once

#include "arrays.h"
#include "shared.h"

// The member's overloads, as one function of the generator and the arguments.
#define TWISTATE_MEMBER(member) [](auto& rng, auto&&... arguments) { rng.member(arguments...); }

namespace twistate::binding {

// A Python class with snapshot(), restore() and .engine, to which samplers are added.
template <class Generator>
class DialectClass : public nb::class_<Shared<Generator>> {
 public:
  using Self = Shared<Generator>;

  DialectClass(nb::handle scope, const char* module, const char* name, const char* doc)
      : nb::class_<Self>(public_class<Self>(scope, module, name, doc)) {
    def_snapshot<Generator>(*this);
    def_restore<Generator>(*this, to_snapshot);
    this->def_prop_ro("engine", &Self::engine, "The engine that this generator draws from.");
    this->def_prop_ro("_lock", &Self::lock);
  }

  // name(numbers..., size=None, dtype=None, *, out=None), as fill(generator, span, numbers...).
  // There is one real number for each of `arguments`, and the first of `Ts` is the default dtype.
  template <class... Ts, class Fill, class... Arguments>
  void sampler(const char* name, Fill fill, const Arguments&... arguments) {
    this->def(
        name,
        [fill](const Self& self, Real<Arguments>... numbers, nb::handle size, nb::handle dtype,
               nb::handle out) {
          return draw<Ts...>(self, {size, dtype, out},
                             [&](Generator& rng, auto span) { fill(rng, span, numbers...); });
        },
        arguments..., "size"_a = nb::none(), "dtype"_a = nb::none(), nb::kw_only(),
        "out"_a = nb::none());
  }

  // name(seed), as reseed(generator, integer).
  template <class Reseed>
  void seeder(const char* name, Reseed reseed) {
    this->def(
        name,
        [reseed](const Self& self, nb::handle seed) {
          const AnyInteger number = to_any_integer(seed, "seed");
          self.locked([&](Generator& rng) { reseed(rng, number); });
        },
        "seed"_a);
  }

  template <class>
  using Real = double;
};

// The bounds of randint(low, high=None), where one alone is the upper.
struct Bounds {
  Bounds(nb::handle first, nb::handle second)
      : low(second.is_none() ? AnyInteger(0) : to_any_integer(first, "low")),
        high(to_any_integer(second.is_none() ? first : second, "high")) {}

  AnyInteger low;
  AnyInteger high;
};

// A population that is given by its size, or as an array whose rows are drawn.
class Population {
 public:
  Population(nb::handle given, std::string_view name, const Request& request) {
    if (is_integer(given)) {
      size = to_integer<std::int64_t>(given, name);
      return;
    }
    rows_ = imported("numpy", "asarray")(given);
    if (nb::cast<int>(rows_.attr("ndim")) == 0) refuse_type(name, "an integer or an array", given);
    if (!request.out.is_none())
      refuse("out takes indices, so " + std::string(name) + " must be an integer");
    size = static_cast<std::int64_t>(nb::len(rows_));
  }

  // The rows at `indices`, which count from `first`, or the indices themselves.
  [[nodiscard]] nb::object take(const nb::object& indices, int first = 0) const {
    return rows_.is_valid() ? nb::object(rows_[indices - nb::int_(first)]) : indices;
  }

  std::int64_t size;

 private:
  nb::object rows_;
};

// The request of a call whose one argument is its length, or that is given `out` instead.
inline Request by_length(nb::handle n, nb::handle dtype, nb::handle out) {
  if (n.is_none() && out.is_none()) throw nb::type_error("give a length or out");
  if (!n.is_none()) to_any_integer(n, "the length", 0, std::numeric_limits<std::int64_t>::max());
  return {n, dtype, out};
}

}  // namespace twistate::binding
