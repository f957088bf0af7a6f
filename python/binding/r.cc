#include "dialect.h"
#include "dialects/r/calls.h"
#include "parts.h"

namespace twistate::binding {
namespace {

using r::Generator;
using Class = DialectClass<Generator>;
using Self = Class::Self;
using std::int64_t;
using KindName = std::optional<std::string_view>;

std::optional<SampleKind> to_sample_kind(KindName name) {
  return name ? std::optional(parse_sample_kind(*name)) : std::nullopt;
}

nb::object rgamma(const Self& self, nb::handle n, double shape, std::optional<double> rate,
                  std::optional<double> scale, nb::handle dtype, nb::handle out) {
  if (rate && scale) refuse("give rate or scale, not both");
  return draw<double>(self, {n, dtype, out}, [&](Generator& rng, std::span<double> span) {
    scale ? rng.rgamma(span, shape, r::Scale{*scale}) : rng.rgamma(span, shape, rate.value_or(1));
  });
}

nb::object sample(const Self& self, nb::handle x, nb::handle size, bool replace, nb::handle prob,
                  nb::handle out) {
  const Population population(x, "x", {.out = out});
  const Doubles weights(prob, "prob");
  if (weights.span() && weights.span()->empty()) refuse("prob must not be empty");
  const nb::int_ all(population.size);
  const nb::handle count = size.is_none() && out.is_none() ? nb::handle(all) : size;
  const auto fill = [&](Generator& rng, std::span<int64_t> span) {
    rng.sample(span, population.size, replace, weights.span().value_or(std::span<const double>()));
  };
  return population.take(draw<int64_t>(self, by_length(count, nb::none(), out), fill), 1);
}

Generator make_generator(nb::handle seed, std::optional<SampleKind> kind) {
  Generator rng = is_integer(seed) ? Generator(to_integer<int64_t>(seed, "seed"))
                                   : Generator(to_snapshot(seed));
  if (kind) rng.set_sample_kind(*kind);
  return rng;
}

}  // namespace

void bind_r(nb::handle module) {
  Class type(module, "twistate.r", "Generator", "R's default generator.");
  type.def(
      "__init__",
      [](Self* self, nb::handle seed, KindName kind) {
        new (self) Self(make_generator(seed, to_sample_kind(kind)));
      },
      "seed"_a, "sample_kind"_a = nb::none(),
      "From an integer seed, or from any generator's state.");
  type.def(
      "set_seed",
      [](const Self& self, nb::handle seed, KindName kind) {
        const auto number = to_integer<int64_t>(seed, "seed");
        self.locked([&](Generator& rng) { rng.set_seed(number, to_sample_kind(kind)); });
      },
      "seed"_a, "sample_kind"_a = nb::none());
  type.def_prop_ro("sample_kind", [](const Self& self) {
    return self.locked([](const Generator& rng) { return to_string(rng.sample_kind()); });
  });
  type.def(
      "set_sample_kind",
      [](const Self& self, std::string_view kind) {
        self.locked([&](Generator& rng) { rng.set_sample_kind(parse_sample_kind(kind)); });
      },
      "sample_kind"_a);

  type.def("rgamma", rgamma, "n"_a = nb::none(), "shape"_a, "rate"_a = nb::none(), nb::kw_only(),
           "scale"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none());
  type.def("sample", sample, "x"_a, "size"_a = nb::none(), "replace"_a = false,
           "prob"_a = nb::none(), nb::kw_only(), "out"_a = nb::none());
}

}  // namespace twistate::binding
