#include "dialect.h"
#include "dialects/pytorch/calls.h"
#include "parts.h"

namespace twistate::binding {
namespace {

using pytorch::CpuCapability;
using pytorch::Generator;
using Class = DialectClass<Generator>;
using Self = Class::Self;
using std::int32_t, std::int64_t;

CpuCapability parse_capability(std::string_view name) {
  if (name == "avx2") return CpuCapability::avx2;
  if (name == "default") return CpuCapability::default_;
  refuse("capability must be 'avx2' or 'default', not '" + printable(name) + "'");
}

Array read_reals(nb::handle input) {
  return Array::read(input, "input", {dtype_of<float>, dtype_of<double>});
}

// As in PyTorch, the second of two arguments is the size if it is not a number.
nb::object randint(const Self& self, nb::handle low, nb::handle high, nb::handle size,
                   nb::handle dtype, nb::handle out) {
  if (size.is_none() && (nb::isinstance<nb::tuple>(high) || nb::isinstance<nb::list>(high))) {
    std::swap(high, size);
  }
  const Bounds bounds(low, high);
  return draw<int64_t, int32_t>(self, {size, dtype, out}, [&](Generator& rng, auto span) {
    rng.randint(span, bounds.low, bounds.high);
  });
}

nb::object bernoulli(const Self& self, nb::handle probabilities, nb::handle out) {
  const Array input = read_reals(probabilities);
  const nb::object size = out.is_none() ? nb::object(input.shape_tuple()) : nb::none();
  const nb::object dtype = input.object().attr("dtype");
  return draw<float, double>(self, {size, dtype, out},
                             [&]<class T>(Generator& rng, std::span<T> span) {
                               rng.bernoulli(span, input.span<const T>());
                             });
}

nb::object multinomial(const Self& self, nb::handle weights, nb::handle num_samples,
                       bool replacement) {
  const Array input = read_reals(weights);
  const std::span<const Py_ssize_t> shape = input.shape();
  if (shape.empty() || shape.size() > 2) refuse("input must have one or two dimensions");
  const auto count = to_integer<std::size_t>(num_samples, "num_samples");
  const nb::tuple size =
      shape.size() == 1 ? nb::make_tuple(count) : nb::make_tuple(shape[0], count);
  return draw<int64_t>(self, {.size = size}, [&](Generator& rng, auto span) {
    input.dtype() == dtype_of<float>
        ? rng.multinomial(span, input.span<const float>(), count, replacement)
        : rng.multinomial(span, input.span<const double>(), count, replacement);
  });
}

}  // namespace

void bind_pytorch(nb::handle module) {
  Class type(module, "twistate.pytorch", "Generator", "torch.Generator on the CPU.");
  type.def(
      "__init__",
      [](Self* self, nb::handle seed, std::string_view name) {
        const CpuCapability capability = parse_capability(name);
        new (self) Self(is_integer(seed) ? Generator(to_any_integer(seed, "seed"), capability)
                                         : Generator(to_snapshot(seed), capability));
      },
      "seed"_a, "capability"_a = "avx2", "From an integer seed, or from any generator's state.");
  type.seeder("manual_seed", TWISTATE_MEMBER(manual_seed));
  type.def("initial_seed", [](const Self& self) {
    return self.locked([](const Generator& rng) { return rng.initial_seed(); });
  });
  type.def_prop_ro("capability", [](const Self& self) {
    return self.unlocked().capability() == CpuCapability::avx2 ? "avx2" : "default";
  });

  type.def_sized("randint", randint, "low"_a, "high"_a = nb::none());
  type.def(
      "randperm",
      [](const Self& self, nb::handle n, nb::handle dtype, nb::handle out) {
        return draw<int64_t, int32_t>(self, by_length(n, dtype, out), TWISTATE_MEMBER(randperm));
      },
      "n"_a = nb::none(), "dtype"_a = nb::none(), nb::kw_only(), "out"_a = nb::none());
  type.def("bernoulli", bernoulli, "input"_a, nb::kw_only(), "out"_a = nb::none());
  type.def("multinomial", multinomial, "input"_a, "num_samples"_a, "replacement"_a = false);
}

}  // namespace twistate::binding
