// twistate's own samplers. A single draw is a fill of one, as the library promises.
#include "arrays.h"
#include "broadcast.h"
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

// The call, with the shape of the new array that it returns unless it was given one to fill.
Call with_size(Call call, nb::handle shape) {
  if (call.request.out.is_none()) call.request.size = shape;
  return call;
}

// Fills `output` if it holds Ts. The parameters are converted to Values.
template <class Callee, class T, class... Values>
void fill_each(const Call& call, Output& output, nb::handle shape, auto... arguments) {
  if (output.dtype() != dtype_of<T>) return;
  [&](const auto&... arrays) {
    write(call.engine, output, [&](auto& rng) {
      Callee()(rng, output.span<T>(), arrays.template span<const Values>()..., call.threads);
    });
  }(broadcast(arguments, shape, dtype_of<Values>)...);
}

template <class Callee, class... Values, class... Ts>
nb::object sample_each(calls::Dtypes<Ts...> /*dtypes*/, const Call& call, auto... arguments) {
  const nb::tuple shape = shape_for(call.request.out, {arguments...});
  Output output(with_size(call, shape).request, {dtype_of<Ts>...});
  const auto fill = [&]<class T>(T /*type*/) {
    fill_each<Callee, T, std::conditional_t<std::is_same_v<T, float>, float, Values>...>(
        call, output, shape, arguments...);
  };
  (fill(Ts()), ...);
  return output.result();
}

template <class Parameter>
using Handle = nb::handle;

// A row whose parameters are numbers or arrays.
template <class Callee, class Dtypes, class... Parameters>
void def_row_of_arrays(nb::module_& module, const std::string& name, const char* doc,
                       Parameters... parameters) {
  const auto sample = [=](const Call& call, Handle<Parameters>... given) {
    if ((is_array(given) || ...)) {
      return sample_each<Callee, typename Parameters::Type...>(Dtypes(), call,
                                                               Argument{parameters.name, given}...);
    }
    return sample_row<Callee, Dtypes>(
        call, to_number<typename Parameters::Type>(given, parameters.name)...);
  };
  def_both<Handle<Parameters>...>(module, name.c_str(), ("fill_" + name).c_str(), doc, sample,
                                  keyword(parameters)...);
}

void bind_rows(nb::module_& module) {
  calls::Table<Engine>::rows([&]<class Callee, class Dtypes, class... Parameters>(
                                 auto signature, Callee callee, Dtypes /*dtypes*/,
                                 const calls::Notes& notes, Parameters... parameters) {
    if constexpr (signature == calls::Signature::by_hand) {
      def_row_of_arrays<Callee, Dtypes>(module, callee.name, notes.doc, parameters...);
    } else {
      static_assert(signature == calls::Signature::functions);
      def_row(module, callee.name, notes.doc,
              &sample_row<Callee, Dtypes, typename Parameters::Type...>, parameters...);
    }
  });
}

template <class P>
nb::object bernoulli_in(const Call& call, nb::handle p) {
  const auto fill = TWISTATE_FILL(bernoulli);
  using Callee = std::remove_const_t<decltype(fill)>;
  if (is_array(p))
    return sample_each<Callee, P>(calls::dtypes<bool, std::uint8_t>, call, Argument{"p", p});
  return call.fill<bool, std::uint8_t>(fill, static_cast<P>(to_number<double>(p, "p")));
}

nb::object bernoulli_of(const Call& call, nb::handle p) {
  // Only NumPy's own float32 counts as a float: a list or a tensor holds doubles.
  const bool is_float32 =
      is_array(p)
          ? is_instance(p, "numpy", "ndarray") && text_of(p.attr("dtype").attr("char")) == "f"
          : !PyFloat_Check(p.ptr()) && is_instance(p, "numpy", "float32");
  return is_float32 ? bernoulli_in<float>(call, p) : bernoulli_in<double>(call, p);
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

std::vector<double> to_reals(nb::handle values, const char* name) {
  const Doubles given(values, name);
  const std::span<const double> all = given.span().value_or(std::span<const double>());
  return {all.begin(), all.end()};
}

nb::object to_array(const std::vector<double>& values) {
  const Array copy = Array::empty(nb::int_(values.size()), dtype_of<double>);
  std::copy(values.begin(), values.end(), copy.span<double>().begin());
  return copy.object();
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
            std::vector<double> all = to_reals(weights, "weights");
            without_gil([&] { new (self) Table{std::move(all)}; });
          },
          "weights"_a)
      .def("__len__", [](const Table& self) { return self.table.size(); })
      .def_prop_ro("weights", [](const Table& self) { return to_array(self.weights); });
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

// Draws one row, or those of an array whose last axis has that length.
template <class T, class Fill, class... Parameters>
nb::object sample_rows(const Call& call, std::size_t length, const Fill& fill,
                       const Parameters&... parameters) {
  if (!call.request.out.is_none()) {
    const Array out = Array::borrow(call.request.out, "out", {dtype_of<T>}, false);
    if (out.shape().empty() || static_cast<std::size_t>(out.shape().back()) != length) {
      refuse("out has shape " + text_of(out.shape_tuple()) + ", but a row has " +
             std::to_string(length) + " values");
    }
  }
  return with_size(call, nb::int_(length)).fill<T>(fill, parameters...);
}

// The arguments are kept so that the law can be pickled.
struct Law {
  std::vector<double> mean;
  std::vector<double> covariance;
  MultivariateNormal law{mean, covariance};
};

void init_law(Law* self, nb::handle mean, nb::handle covariance) {
  const std::vector<double> means = to_reals(mean, "mean");
  const Array matrix = Array::read(covariance, "covariance", {dtype_of<double>});
  const nb::tuple square = nb::make_tuple(means.size(), means.size());
  if (!matrix.shape_tuple().equal(square)) {
    refuse("covariance must have shape " + text_of(square) + ", not " +
           text_of(matrix.shape_tuple()));
  }
  const auto cells = matrix.span<const double>();
  without_gil([&] { new (self) Law{means, {cells.begin(), cells.end()}}; });
}

void bind_vectors(nb::module_& module) {
  def_both<nb::handle, nb::handle>(
      module, "multinomial", "fill_multinomial", "Rows of counts that add up to trials.",
      +[](const Call& call, nb::handle trials, nb::handle weights) {
        const std::vector<double> all = to_reals(weights, "weights");
        return sample_rows<int64_t>(call, all.size(), TWISTATE_FILL(multinomial),
                                    to_integer<int64_t>(trials, "trials"), all);
      },
      "trials"_a, "weights"_a);
  def_both<nb::handle>(
      module, "dirichlet", "fill_dirichlet", "Rows of shares that add up to 1.",
      +[](const Call& call, nb::handle concentrations) {
        const std::vector<double> all = to_reals(concentrations, "concentrations");
        return sample_rows<double>(call, all.size(), TWISTATE_FILL(dirichlet), all);
      },
      "concentrations"_a);
  def_both<nb::handle>(
      module, "on_sphere", "fill_on_sphere", "Rows that are uniform on the unit sphere.",
      +[](const Call& call, nb::handle dimensions) {
        const auto length = to_integer<std::size_t>(dimensions, "dimensions");
        return sample_rows<double>(call, length, TWISTATE_FILL(on_sphere), length);
      },
      "dimensions"_a);
  public_class<Law>(module, "twistate", "MultivariateNormal",
                    "A law prepared for multivariate_normal().")
      .def("__init__", init_law, "mean"_a, "covariance"_a)
      .def_prop_ro("mean", [](const Law& self) { return to_array(self.mean); })
      .def_prop_ro("covariance", [](const Law& self) {
        return to_array(self.covariance).attr("reshape")(self.mean.size(), -1);
      });
  def_both<const Law&>(
      module, "multivariate_normal", "fill_multivariate_normal",
      "Rows with the law's mean and covariance.",
      +[](const Call& call, const Law& law) {
        return sample_rows<double>(call, law.mean.size(), TWISTATE_FILL(multivariate_normal),
                                   law.law);
      },
      "law"_a);
}

}  // namespace

void bind_samplers(nb::module_ module) {
  bind_rows(module);
  bind_integers(module);
  bind_choices(module);
  bind_vectors(module);
  // The package exports whatever is here.
  nb::list names;
  for (const nb::handle name : module.attr("__dict__")) {
    if (!nb::cast<std::string_view>(name).starts_with('_')) names.append(name);
  }
  module.attr("__all__") = names;
}

}  // namespace twistate::binding
