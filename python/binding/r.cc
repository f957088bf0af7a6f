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

// R draws in another way once an ncp is given, even one of 0.
template <class... Reals, class Callee>
void def_noncentral(Class& type, Callee callee, const auto&... keywords) {
  type.def(
      callee.name,
      [](const Self& self, nb::handle n, Reals... parameters, std::optional<double> ncp,
         nb::handle dtype, nb::handle out) {
        return draw<double>(self, {n, dtype, out}, [&](Generator& rng, std::span<double> span) {
          ncp ? Callee()(rng, span, parameters..., *ncp) : Callee()(rng, span, parameters...);
        });
      },
      "n"_a = nb::none(), keywords..., "ncp"_a = nb::none(), nb::kw_only(), "dtype"_a = nb::none(),
      "out"_a = nb::none());
}

nb::object rnbinom(const Self& self, nb::handle n, double size, std::optional<double> prob,
                   std::optional<double> mu, nb::handle dtype, nb::handle out) {
  if (prob.has_value() == mu.has_value()) refuse("give prob or mu, but not both");
  return draw<int64_t, double>(self, {n, dtype, out}, [&](Generator& rng, auto span) {
    mu ? rng.rnbinom(span, size, r::Mu{*mu}) : rng.rnbinom(span, size, *prob);
  });
}

// R's matrix has a column for each draw, and is stored by columns: the transpose of NumPy's rows.
nb::object rmultinom(const Self& self, nb::handle n, double size, nb::handle prob, nb::handle dtype,
                     nb::handle out) {
  const Doubles given(prob, "prob");
  const auto weights = given.span().value_or(std::span<const double>());
  const auto fill = [&](Generator& rng, std::span<int64_t> span) {
    rng.rmultinom(span, size, weights);
  };
  if (out.is_none()) {
    const auto draws = n.is_none() ? 1 : to_any_integer(n, "n", 0, PTRDIFF_MAX).value;
    const nb::tuple shape = nb::make_tuple(static_cast<int64_t>(draws), weights.size());
    const nb::object rows = draw<int64_t>(self, {shape, dtype}, fill);
    return n.is_none() ? nb::object(rows[nb::int_(0)]) : nb::object(rows.attr("T"));
  }
  const nb::tuple shape(imported("numpy", "shape")(out));
  if (shape.empty() || shape.size() > 2 || !shape[0].equal(nb::int_(weights.size())))
    refuse("out must be a vector or a matrix, with a row for each item of prob");
  nb::object rows = nb::borrow(out);
  if (shape.size() == 2) {
    rows = nb::getattr(out, "T", out);
    // draw() would refuse it too, but would call it "out".
    Array::borrow(rows, "out's transpose", {dtype_of<int64_t>}, false);
  }
  draw<int64_t>(self, {n, dtype, rows}, fill);
  return nb::borrow(out);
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
  def_noncentral<double>(type, TWISTATE_MEMBER(rchisq), "df"_a);
  def_noncentral<double>(type, TWISTATE_MEMBER(rt), "df"_a);
  def_noncentral<double, double>(type, TWISTATE_MEMBER(rbeta), "shape1"_a, "shape2"_a);
  type.def("rnbinom", rnbinom, "n"_a = nb::none(), "size"_a, "prob"_a = nb::none(), nb::kw_only(),
           "mu"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none());
  type.def("rmultinom", rmultinom, "n"_a = nb::none(), "size"_a, "prob"_a, nb::kw_only(),
           "dtype"_a = nb::none(), "out"_a = nb::none(),
           "R's matrix, with a column for each of n draws. Without n, one vector of counts. "
           "As in R, a matrix is stored by columns, so out has order='F'.");
  type.def("sample", sample, "x"_a, "size"_a = nb::none(), "replace"_a = false,
           "prob"_a = nb::none(), nb::kw_only(), "out"_a = nb::none());
}

}  // namespace twistate::binding
