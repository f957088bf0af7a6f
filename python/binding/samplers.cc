// twistate's own samplers. A single draw is a fill of one, as the library promises.
#include "arrays.h"
#include "parts.h"
#include "rows.h"
#include "sampling/calls.h"
#include "shared.h"
#include "twistate/shuffle.h"

namespace twistate::binding {
namespace {

using std::int32_t, std::int64_t, std::uint32_t, std::uint64_t;

// One call from Python: where the words come from and where the values go.
struct Call {
  EitherEngine engine;
  Request request;
  Threads threads{};

  // Calls fill(rng, out, parameters..., threads).
  template <class... Ts, class Fill, class... Parameters>
  [[nodiscard]] nb::object fill(const Fill& fill, const Parameters&... parameters) const {
    return draw<Ts...>(engine, request,
                       [&](auto& rng, auto out) { fill(rng, out, parameters..., threads); });
  }
};

// fill_name(rng, out, given..., *, threads=1), as sample(call, given...).
template <class... Given, class Sample, class... Keywords>
void def_fill(nb::module_& module, const char* name, const char* doc, Sample sample,
              const Keywords&... keywords) {
  module.def(
      name,
      [sample](nb::handle rng, nb::handle out, Given... given, nb::handle threads) {
        return sample({EitherEngine(rng), {.out = out}, {to_integer<unsigned>(threads, "threads")}},
                      given...);
      },
      "rng"_a, "out"_a, keywords..., nb::kw_only(), "threads"_a = 1, doc);
}

// The single draw, and its fill.
template <class... Given, class Sample, class... Keywords>
void def_both(nb::module_& module, const char* name, const char* fill_name, const char* doc,
              Sample sample, const Keywords&... keywords) {
  module.def(
      name,
      [sample](nb::handle rng, Given... given, nb::handle dtype) {
        return sample({EitherEngine(rng), {.dtype = dtype}}, given...);
      },
      "rng"_a, keywords..., nb::kw_only(), "dtype"_a = nb::none(), doc);
  def_fill<Given...>(module, fill_name, doc, sample, keywords...);
}

// A plain function, so that rows with the same parameters share the rest of their code.
template <class Callee, class Dtypes, class... Values>
nb::object sample_row(const Call& call, Values... values) {
  return draw_in(Dtypes(), call.engine, call.request,
                 [&](auto& rng, auto out) { Callee()(rng, out, values..., call.threads); });
}

template <class Sample, class... Parameters>
void def_row(nb::module_& module, const std::string& name, const char* doc, Sample sample,
             Parameters... parameters) {
  const auto convert_and_sample = [=](const Call& call, Given<Parameters>... given) {
    return sample(call, converted(parameters, given)...);
  };
  def_both<Given<Parameters>...>(module, name.c_str(), ("fill_" + name).c_str(), doc,
                                 convert_and_sample, keyword(parameters)...);
}

void bind_rows(nb::module_& module) {
  calls::Table<Engine>::rows([&](auto signature, auto callee, auto dtypes,
                                 const calls::Notes& notes, auto... parameters) {
    if constexpr (signature != calls::Signature::by_hand) {
      static_assert(signature == calls::Signature::functions);
      def_row(
          module, callee.name, notes.doc,
          &sample_row<decltype(callee), decltype(dtypes), typename decltype(parameters)::Type...>,
          parameters...);
    }
  });
}

nb::object bernoulli_of(const Call& call, nb::handle p) {
  const auto fill = TWISTATE_FILL(bernoulli);
  double number = 0;
  if (!nb::try_cast(p, number)) refuse_type("p", "a number", p);
  if (!PyFloat_Check(p.ptr()) && is_instance(p, "numpy", "float32")) {
    return call.fill<bool, std::uint8_t>(fill, static_cast<float>(number));
  }
  return call.fill<bool, std::uint8_t>(fill, number);
}

template <class T, bool inclusive>
void fill_range(const Call& call, Output& output, nb::handle low, nb::handle high) {
  if (output.dtype() != dtype_of<T>) return;
  const T first = to_integer<T>(low, "low");
  const T last = to_integer<T>(high, "high");
  write(call.engine, output, [&](auto& rng) {
    inclusive ? fill_integers_inclusive(rng, output.span<T>(), first, last, call.threads)
              : fill_integers(rng, output.span<T>(), first, last, call.threads);
  });
}

template <bool inclusive>
nb::object integers_of(const Call& call, nb::handle low, nb::handle high) {
  const Dtypes signed_first{dtype_of<int64_t>, dtype_of<uint64_t>, dtype_of<int32_t>,
                            dtype_of<uint32_t>};
  const nb::str wide("uint64");
  Request request = call.request;
  if (request.is_plain_number() && exceeds_int64(to_any_integer(high, "high"))) {
    request.dtype = wide;
  }
  Output output(request, signed_first);
  fill_range<int64_t, inclusive>(call, output, low, high);
  fill_range<uint64_t, inclusive>(call, output, low, high);
  fill_range<int32_t, inclusive>(call, output, low, high);
  fill_range<uint32_t, inclusive>(call, output, low, high);
  return output.result();
}

nb::object words_of(const Call& call) {
  Output output(call.request, {call.engine.is_wide() ? dtype_of<uint64_t> : dtype_of<uint32_t>});
  write(call.engine, output, [&]<class Rng>(Rng& rng) {
    fill_words(rng, output.span<typename Rng::result_type>(), call.threads);
  });
  return output.result();
}

void bind_integers(nb::module_& module) {
  def_fill(module, "fill_words", "Engine.fill, on several threads.", words_of);
  def_both<nb::handle>(
      module, "bernoulli", "fill_bernoulli",
      "True with probability p. Costs an Engine two words, or one for a numpy.float32.",
      bernoulli_of, "p"_a);
  def_both<nb::handle, nb::handle>(module, "integer", "fill_integers", "Uniform on low..high-1.",
                                   integers_of<false>, "low"_a, "high"_a);
  def_both<nb::handle, nb::handle>(module, "integer_inclusive", "fill_integers_inclusive",
                                   "Uniform on low..high.", integers_of<true>, "low"_a, "high"_a);
}

// The library's indices are unsigned, but NumPy and PyTorch index with int64.
template <class Fill>
auto as_unsigned(Fill fill) {
  return [fill]<class T>(auto& rng, std::span<T> out, const auto&... rest) {
    using Unsigned = std::make_unsigned_t<T>;
    fill(rng, std::span(reinterpret_cast<Unsigned*>(out.data()), out.size()), rest...);
  };
}

nb::object without_replacement(const Call& call, nb::handle population) {
  const auto count = to_integer<uint64_t>(population, "population");
  const auto fill = as_unsigned(TWISTATE_FILL(without_replacement));
  return exceeds_int64(count) ? call.fill<uint64_t>(fill, count)
                              : call.fill<int64_t, uint64_t>(fill, count);
}

// The weights are kept so that the table can be pickled.
struct Table {
  std::vector<double> weights;
  WeightTable table{weights};
};

void bind_choices(nb::module_& module) {
  public_class<Table>(module, "twistate", "WeightTable", "Weights prepared for choice().")
      .def(
          "__init__",
          [](Table* self, nb::handle weights) {
            const Doubles given(weights, "weights");
            const std::span<const double> all = given.span().value_or(std::span<const double>());
            without_gil([&] { new (self) Table{{all.begin(), all.end()}}; });
          },
          "weights"_a)
      .def("__len__", [](const Table& self) { return self.table.size(); })
      .def_prop_ro("weights", [](const Table& self) {
        const Array copy = Array::empty(nb::int_(self.weights.size()), dtype_of<double>);
        std::copy(self.weights.begin(), self.weights.end(), copy.span<double>().begin());
        return copy.object();
      });
  def_both<const Table&>(
      module, "choice", "fill_choice", "An index, with probability in proportion to its weight.",
      +[](const Call& call, const Table& table) {
        return call.fill<int64_t, uint64_t>(as_unsigned(TWISTATE_FILL(choice)), table.table);
      },
      "table"_a);
  def_fill(
      module, "fill_permutation", "A shuffle of 0..out.size-1.", +[](const Call& call) {
        return call.fill<int64_t, uint64_t, uint32_t>(as_unsigned(TWISTATE_FILL(permutation)));
      });
  def_fill<nb::handle>(module, "fill_without_replacement", "Different values below population.",
                       without_replacement, "population"_a);
  module.def(
      "shuffle",
      [](nb::handle engine, nb::handle items) {
        shuffle_items(EitherEngine(engine), items,
                      [](auto& rng, auto& order) { shuffle(rng, order); });
      },
      "rng"_a, "items"_a, "Shuffles a list, or the rows of an array, in place.");
}

}  // namespace

void bind_samplers(nb::module_ module) {
  bind_rows(module);
  bind_integers(module);
  bind_choices(module);
  // The package exports whatever is here.
  nb::list names;
  for (const nb::handle name : module.attr("__dict__")) {
    if (!nb::cast<std::string_view>(name).starts_with('_')) names.append(name);
  }
  module.attr("__all__") = names;
}

}  // namespace twistate::binding
