// What the dialects' classes have in common.
#pragma once

#include "arrays.h"
#include "rows.h"
#include "shared.h"

namespace twistate::binding {

// A plain function, so that rows with the same parameters share the rest of their code. It is
// static so that what it calls is inlined even at -O1.
template <class Generator, class Callee, class Dtypes, class... Values>
static nb::object sample_row(const Shared<Generator>& self, const Request& request,
                             Values... values) {
  return draw_in(Dtypes(), self, request,
                 [&](Generator& rng, auto span) { Callee()(rng, span, values...); });
}

// A Python class with snapshot(), restore(), .engine and the generator's table of calls.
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
    calls::Table<Generator>::rows([this](auto signature, auto callee, auto dtypes,
                                         const calls::Notes& notes, auto... parameters) {
      if constexpr (signature != calls::Signature::by_hand) {
        const auto sample = &sample_row<Generator, decltype(callee), decltype(dtypes),
                                        typename decltype(parameters)::Type...>;
        this->template def_row<signature>(callee.name, notes.doc, sample, parameters...);
      }
    });
  }

  // name(keywords..., size=None, dtype=None, *, out=None).
  void def_sized(const char* name, auto sample, const auto&... keywords) {
    this->def(name, sample, keywords..., "size"_a = nb::none(), "dtype"_a = nb::none(),
              nb::kw_only(), "out"_a = nb::none());
  }

  void def_shuffle() {
    this->def(
        "shuffle",
        [](const Self& self, nb::handle x) { shuffle_items(self, x, TWISTATE_MEMBER(shuffle)); },
        "x"_a);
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

 private:
  template <calls::Signature signature, class Sample, class... Parameters>
  void def_row(const char* name, const char* doc, Sample sample, Parameters... parameters) {
    if constexpr (signature == calls::Signature::size_last) {
      def_sized(
          name,
          [=](const Self& self, Given<Parameters>... given, nb::handle size, nb::handle dtype,
              nb::handle out) {
            return sample(self, {size, dtype, out}, converted(parameters, given)...);
          },
          keyword(parameters)..., doc);
    } else if constexpr (signature == calls::Signature::size_first) {
      this->def(
          name,
          [=](const Self& self, nb::handle n, Given<Parameters>... given, nb::handle dtype,
              nb::handle out) {
            return sample(self, {n, dtype, out}, converted(parameters, given)...);
          },
          "n"_a = nb::none(), keyword(parameters)..., nb::kw_only(), "dtype"_a = nb::none(),
          "out"_a = nb::none(), doc);
    } else {
      static_assert(signature == calls::Signature::in_place);
      this->def(
          name,
          [=](const Self& self, nb::handle out, Given<Parameters>... given) {
            return sample(self, {.out = out}, converted(parameters, given)...);
          },
          "out"_a, keyword(parameters)..., doc);
    }
  }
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
