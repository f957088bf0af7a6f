#include "dialect.h"
#include "dialects/pytorch/calls.h"
#include "parts.h"

namespace twistate::binding {
namespace {

using pytorch::BFloat16, pytorch::Half;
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

// rand(2, 3) as in PyTorch, or rand(size, dtype) as in the other dialects.
template <class Fill>
void def_shaped(Class& type, Fill fill) {
  type.def(
      fill.name,
      [](const Self& self, const nb::args& sides, nb::handle size, nb::handle dtype,
         nb::handle out) {
        const std::size_t count = sides.size();
        const bool ends_in_dtype = count == 2 && PyIndex_Check(sides[1].ptr()) == 0;
        if ((count > 0 && !size.is_none()) || (ends_in_dtype && !dtype.is_none())) {
          throw nb::type_error("size or dtype is given twice, by position and by name");
        }
        if (ends_in_dtype) dtype = sides[1];
        if (count > 0)
          size = count == 1 || ends_in_dtype ? nb::handle(sides[0]) : nb::handle(sides);
        return draw<float, double, Half, BFloat16>(self, {size, dtype, out}, Fill());
      },
      "sides"_a, "size"_a = nb::none(), "dtype"_a = nb::none(), "out"_a = nb::none());
}

// name(out, parameters...), for an initialiser that needs the shape of `out`.
template <class... Parameters, class Fill>
void def_initialiser(Class& type, Fill fill, const auto&... keywords) {
  type.def(
      fill.name,
      [](const Self& self, nb::handle out, Parameters... parameters) {
        Output output({.out = out},
                      {dtype_of<float>, dtype_of<double>, dtype_of<Half>, dtype_of<BFloat16>});
        const pytorch::Shape shape(output.shape().begin(), output.shape().end());
        return fill_output<float, double, Half, BFloat16>(
            self, output,
            [&](Generator& rng, auto span) { Fill()(rng, span, shape, parameters...); });
      },
      "out"_a, keywords...);
}

template <class Fill>
void def_kaiming(Class& type, Fill fill) {
  def_initialiser<double, std::string_view, std::string_view>(
      type, fill, "a"_a = 0.0, "mode"_a = "fan_in", "nonlinearity"_a = "leaky_relu");
}

template <class Fill>
void def_order(Class& type, Fill fill) {
  type.def(
      fill.name,
      [](const Self& self, nb::handle n, bool own_generator, nb::handle out) {
        return draw<int64_t>(self, by_length(n, nb::none(), out),
                             [&](Generator& rng, auto span) { Fill()(rng, span, own_generator); });
      },
      "n"_a = nb::none(), nb::kw_only(), "own_generator"_a = false, "out"_a = nb::none());
}

// As in PyTorch, the second of two arguments is the size if it is not a number.
nb::object randint(const Self& self, nb::handle low, nb::handle high, nb::handle size,
                   nb::handle dtype, nb::handle out) {
  if (size.is_none() && (nb::isinstance<nb::tuple>(high) || nb::isinstance<nb::list>(high))) {
    std::swap(high, size);
  }
  if (low.is_none()) std::swap(low, high);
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

  def_shaped(type, TWISTATE_MEMBER(rand));
  def_shaped(type, TWISTATE_MEMBER(randn));
  def_kaiming(type, TWISTATE_MEMBER(kaiming_uniform_));
  def_kaiming(type, TWISTATE_MEMBER(kaiming_normal_));
  def_initialiser<double>(type, TWISTATE_MEMBER(xavier_uniform_), "gain"_a = 1.0);
  def_initialiser<double>(type, TWISTATE_MEMBER(xavier_normal_), "gain"_a = 1.0);
  def_order(type, TWISTATE_MEMBER(dataloader_order));
  def_order(type, TWISTATE_MEMBER(sampler_order));
  nb::borrow<nb::module_>(module).def(
      "calculate_gain",
      [](std::string_view nonlinearity, std::optional<double> param) {
        return param ? pytorch::calculate_gain(nonlinearity, *param)
                     : pytorch::calculate_gain(nonlinearity);
      },
      "nonlinearity"_a, "param"_a = nb::none(), "torch.nn.init.calculate_gain.");
  type.def_sized("randint", randint, "low"_a = nb::none(), "high"_a = nb::none());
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
