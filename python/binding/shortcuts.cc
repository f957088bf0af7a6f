// The calls that the generators of _stand_ins.py answer without NumPy: those with plain arguments.
#include <cstring>
#include <tuple>

#include "dialects/numpy/calls.h"
#include "parts.h"
#include "shortcut.h"
#include "stand_in.h"

// After Python.h, which it needs.
#include <structmember.h>

namespace twistate::binding {
namespace {

using numpy::Generator;
using numpy::RandomState;
using plain::ArrayFields;
using plain::DtypeFields;
using plain::np;
using std::int64_t;

template <class Rng>
constexpr bool is_legacy = std::is_same_v<Rng, RandomState>;

// The slots of those three arguments.
struct Wanted {
  PyObject* size = nullptr;
  PyObject* dtype = nullptr;
  PyObject* out = nullptr;
};

// Where a call's values go. It has no dtype if the call is not plain.
struct Target {
  Target(const Wanted& wanted, std::initializer_list<DtypeFields*> allowed) {
    constexpr int fillable =
        ArrayFields::c_contiguous | ArrayFields::aligned | ArrayFields::writable;
    const ArrayFields* const out = is_given(wanted.out) ? plain::array(wanted.out) : nullptr;
    if (is_given(wanted.out) && (out == nullptr || !out->has(fillable) || is_given(wanted.size))) {
      return;
    }
    DtypeFields* chosen = out != nullptr ? out->dtype : *allowed.begin();
    if (is_given(wanted.dtype)) {
      const nb::object named = plain::or_null(plain::call(np.dtype, {wanted.dtype}));
      if (!named) return;
      auto found = std::ranges::find(allowed, reinterpret_cast<DtypeFields*>(named.ptr()));
      if (found == allowed.end()) {  // longlong, or a dtype from a pickle
        found = std::ranges::find_if(
            allowed, [&](auto* one) { return named.equal(nb::handle(&one->head)); });
      }
      chosen = found == allowed.end() ? nullptr : *found;
    }
    if (std::ranges::count(allowed, chosen) == 0 || (out != nullptr && out->dtype != chosen))
      return;
    if (out != nullptr) array = nb::borrow(wanted.out);
    if (is_given(wanted.size)) {
      array = plain::or_null(plain::call(np.empty, {wanted.size, &chosen->head}));
      if (!array) return;
    }
    dtype = chosen;
  }

  DtypeFields* dtype = nullptr;
  nb::object array;  // null for one number
};

// Calls fill(generator, span), and returns the array, or one Python number. `setup` counts the
// steps that it takes whatever the size.
template <class... Ts, class Rng, class Fill>
nb::object draw_plainly(calls::Dtypes<Ts...> /*dtypes*/, const StandIn<Rng>& stream,
                        const Wanted& wanted, const Fill& fill, std::size_t setup = 0) {
  const Target target(wanted, {plain::dtype<Ts>()...});
  nb::object result = target.array;
  const auto draw_as = [&]<class T>(T one) {
    const ArrayFields* const array = result ? plain::array(result.ptr()) : nullptr;
    const std::span<T> span = array != nullptr
                                  ? std::span(reinterpret_cast<T*>(array->data), array->count())
                                  : std::span(&one, 1);
    stream.run(span.size() + setup, [&](Rng& rng) { fill(rng, span); });
    if (!result) result = nb::cast(one);
  };
  ((target.dtype == plain::dtype<Ts>() ? draw_as(Ts{}) : void()), ...);
  return target.dtype != nullptr ? result : nb::object();
}

// Defines `name` as attempt(StandIn<Rng>, slots).
template <class Rng, class Attempt>
void define(nb::handle type, const char* name, const std::string& signature, Attempt attempt) {
  // RandomState.random calls random_sample, which is to be this method too.
  const bool is_alias = is_legacy<Rng> && std::string_view(name) == "random";
  Shortcut::define<Attempt>(type, {name, signature, type.attr(is_alias ? "random_sample" : name),
                                   [attempt](PyObject* self, const Slots& slots) {
                                     return attempt(StandIn<Rng>(self), slots);
                                   }});
  if (is_alias) type.attr("random_sample") = type.attr(name);
}

template <class Parameter>
std::string spell(const Parameter& parameter) {
  if constexpr (requires { parameter.fallback; }) {
    return concat(parameter.name, "=", nb::repr(nb::cast(parameter.fallback)).c_str(), ", ");
  } else {
    return concat(parameter.name, ", ");
  }
}

// A tensor of one element is a number, though NumPy would take it for an array.
template <class T>
std::optional<T> read_number(PyObject* slot) {
  if (const std::optional<T> number = plain::number<T>(slot)) return number;
  if (std::is_same_v<T, bool> || !PyIndex_Check(slot)) return {};
  if (plain::is_a(slot, np.ndarray)) {
    const ArrayFields* const array = plain::array(slot);
    if (std::is_same_v<T, double> || array == nullptr || array->ndim != 0) return {};
  }
  const nb::object number = plain::or_null(
      nb::steal(std::is_same_v<T, double> ? PyNumber_Float(slot) : PyNumber_Index(slot)));
  return number ? plain::number<T>(number.ptr()) : std::nullopt;
}

template <class Parameter>
std::optional<typename Parameter::Type> read(const Parameter& parameter, PyObject* slot) {
  if constexpr (requires { parameter.fallback; }) {
    if (slot == nullptr) return parameter.fallback;
  }
  return read_number<typename Parameter::Type>(slot);
}

plain::List<double> read(calls::Required<calls::List> /*parameter*/, PyObject* slot) {
  return plain::List<double>(slot);
}

template <class... Parameters>
constexpr bool has_list = (std::is_same_v<typename Parameters::Type, calls::List> || ...);

// size + (length,), or null.
nb::object shape_of_rows(PyObject* size, std::size_t length) {
  if (length == 0) return {};
  if (!is_given(size)) return nb::int_(length);
  if (plain::is_integer(size)) return nb::make_tuple(nb::handle(size), length);
  return PyTuple_CheckExact(size) ? nb::handle(size) + nb::make_tuple(length) : nb::object();
}

template <class Rng, class Callee, class Dtypes, class... Parameters>
void define_row(nb::handle type, Callee callee, Dtypes dtypes, Parameters... parameters) {
  // Where NumPy has `out`, it need not be a keyword.
  const char* const rest = has_list<Parameters...>       ? ""
                           : Dtypes::template has<float> ? ", dtype=None, out=None"
                                                         : ", dtype=None, *, out=None";
  const std::string signature = concat(spell(parameters)..., "size=None", rest);
  define<Rng>(type, callee.name, signature, [=](const StandIn<Rng>& stream, const Slots& slots) {
    const auto sample = [&](const auto&... values) {
      if (!(values && ...)) return nb::object();
      constexpr std::size_t count = sizeof...(values);
      Wanted wanted{slots[count], slots[count + 1], slots[count + 2]};
      nb::object shape;
      if constexpr (has_list<Parameters...>) {  // which comes last
        shape = shape_of_rows(wanted.size, (*std::get<count - 1>(std::tie(values...))).size());
        if (!shape) return nb::object();
        wanted.size = shape.ptr();
      }
      return draw_plainly(dtypes, stream, wanted,
                          [&](Rng& rng, auto span) { callee(rng, span, *values...); });
    };
    return [&]<std::size_t... index>(std::index_sequence<index...>) {
      return sample(read(parameters, slots[index])...);
    }
    (std::index_sequence_for<Parameters...>());
  });
}

std::optional<bool> read_flag(PyObject* slot, bool fallback) {
  return read(calls::flag("", fallback), slot);
}

bool is_first_axis(PyObject* slot) { return slot == nullptr || plain::number<int>(slot) == 0; }

// The slots are low, high, size and dtype.
template <class Rng, class Fill>
nb::object draw_integers(const StandIn<Rng>& stream, const Slots& slots, PyObject* out,
                         const Fill& fill) {
  const bool has_both = is_given(slots[1]);
  const auto low = has_both ? read_number<AnyInteger>(slots[0]) : AnyInteger(0);
  const auto high = read_number<AnyInteger>(slots[has_both ? 1 : 0]);
  if (!low || !high) return {};
  return draw_plainly(calls::numpy_integers, stream, {slots[2], slots[3], out},
                      [&](Rng& rng, auto span) { fill(rng, span, *low, *high); });
}

// The slots are a, size, replace and p.
template <class Rng, class Choose>
nb::object draw_choice(const StandIn<Rng>& stream, const Slots& slots, const Choose& choose) {
  const auto [a, size, p] = std::tuple(slots[0], slots[1], slots[3]);
  const std::optional<bool> replace = read_flag(slots[2], true);
  const bool is_shapeless = is_given(size) && !plain::is_integer(size) &&
                            (!PyTuple_CheckExact(size) || PyTuple_GET_SIZE(size) == 0);
  if (!replace || is_shapeless) return {};
  const plain::List<double> weights(is_given(p) ? p : Py_None);
  if (is_given(p) && !weights) return {};

  nb::object rows;
  if (plain::array(a) != nullptr || PyList_CheckExact(a) || PyTuple_CheckExact(a)) {
    rows = plain::or_null(plain::call(np.asarray, {a}));
    if (!rows || plain::array(rows.ptr())->ndim == 0) return {};
  }
  const int64_t population =
      rows ? plain::array(rows.ptr())->shape[0] : plain::number<int64_t>(a).value_or(0);
  if (population <= 0) return {};
  const bool visits_all = is_given(p) || (is_legacy<Rng> && !*replace);
  nb::object indices = draw_plainly(
      calls::dtypes<int64_t>, stream, {size},
      [&](Rng& rng, auto span) { choose(rng, span, population, *replace, weights.span()); },
      visits_all ? static_cast<std::size_t>(population) : 0);
  if (!rows || !indices) return indices;
  // As NumPy does it, which decides between a view and a copy.
  if (is_legacy<Rng>) return rows[indices];
  return Callable{rows.attr("take")}(indices, 0);
}

// A row of an array, as its own iterator.
struct Row {
  using difference_type = Py_ssize_t;

  char* data;
  Py_ssize_t bytes;

  Row operator*() const { return *this; }
  Row operator+(Py_ssize_t rows) const { return {data + rows * bytes, bytes}; }
  Py_ssize_t operator-(const Row& other) const { return (data - other.data) / bytes; }

  friend void swap(Row a, Row b) noexcept {
    Py_ssize_t done = 0;
    const auto swap_pieces = [&]<std::size_t size>(std::array<char, size> piece) {
      for (constexpr auto step = Py_ssize_t{size}; done + step <= a.bytes; done += step) {
        std::memcpy(&piece, a.data + done, size);
        std::memmove(a.data + done, b.data + done, size);
        std::memcpy(b.data + done, &piece, size);
      }
    };
    if (a.bytes >= 16) swap_pieces(std::array<char, 16>());
    swap_pieces(std::array<char, 4>());
    swap_pieces(std::array<char, 1>());
  }
};

template <class Iterator>
struct Rows {
  Iterator first;
  Py_ssize_t count;

  [[nodiscard]] Iterator begin() const { return first; }
  [[nodiscard]] Iterator end() const { return first + count; }
};

template <class Rng>
nb::object shuffle(const StandIn<Rng>& stream, PyObject* x) {
  if (PyList_CheckExact(x)) {
    stream.run(0, [&](Rng& rng) {  // no steps, since a list needs the GIL
      rng.shuffle(Rows<PyObject**>{PySequence_Fast_ITEMS(x), PyList_GET_SIZE(x)});
    });
    return nb::none();
  }
  const ArrayFields* const array = plain::array(x);
  if (array == nullptr || array->ndim == 0 || array->count() == 0 || array->strides[0] <= 0 ||
      !array->has(ArrayFields::c_contiguous | ArrayFields::writable) ||
      std::strchr("biufcmMSU", array->dtype->kind) == nullptr) {
    return {};
  }
  const Rows<Row> rows{{array->data, array->strides[0]}, array->shape[0]};
  const bool is_words =
      rows.first.bytes == 8 && reinterpret_cast<std::uintptr_t>(array->data) % 8 == 0;
  stream.run(array->count(), [&](Rng& rng) {
    using Word = std::uint64_t;
    is_words ? rng.shuffle(Rows<Word*>{reinterpret_cast<Word*>(rows.first.data), rows.count})
             : rng.shuffle(rows);
  });
  return nb::none();
}

template <class Rng>
void define_common(nb::handle type) {
  calls::Table<Rng>::rows([&](auto signature, auto callee, auto dtypes,
                              const calls::Notes& /*notes*/, auto... parameters) {
    if constexpr (signature == calls::Signature::size_last || has_list<decltype(parameters)...>) {
      define_row<Rng>(type, callee, dtypes, parameters...);
    }
  });
  const std::string axis = is_legacy<Rng> ? "" : ", axis=0";
  define<Rng>(type, "shuffle", "x" + axis, [](const auto& stream, const Slots& slots) {
    return is_first_axis(slots[1]) ? shuffle(stream, slots[0]) : nb::object();
  });
  // For an array, NumPy calls shuffle.
  define<Rng>(
      type, "permutation", "x=None" + axis + ", *, out=None",
      [](const auto& stream, const Slots& slots) {
        PyObject* const x = slots[0];
        if (x == nullptr || !plain::is_integer(x) || slots[1] != nullptr || slots[2] != nullptr) {
          return nb::object();
        }
        return draw_plainly(calls::dtypes<int64_t>, stream, {x}, TWISTATE_MEMBER(permutation));
      });
}

nb::object seed(const StandIn<RandomState>& stream, const Slots& slots) {
  if (!is_given(slots[0])) {
    const Snapshot fresh = Generator(numpy::SeedSequence::from_os()).snapshot();
    stream.run(0, [&](RandomState& rng) { rng.restore(fresh); });
  } else if (const auto number = read_number<AnyInteger>(slots[0])) {
    stream.run(0, [&](RandomState& rng) { rng.seed(*number); });
  } else {
    // NumPy takes an array of one element for a number.
    const ArrayFields* const array = plain::array(slots[0]);
    const bool is_key =
        array != nullptr && array->count() > 1 &&
        (array->dtype->kind == 'i' || array->dtype == plain::dtype<std::uint32_t>());
    const nb::object items = is_key ? nb::handle(slots[0]).attr("tolist")() : nb::borrow(slots[0]);
    const auto key = plain::numbers<std::uint32_t>(items.ptr());
    if (!key) return {};
    stream.run(0, [&](RandomState& rng) { rng = RandomState::from_key(*key); });
  }
  return nb::none();
}

// name(d0, d1, ...), which gives one number if it has no arguments.
template <class Fill>
void define_by_sides(nb::handle type, const char* name, Fill fill) {
  define<RandomState>(type, name, "*args", [fill](const auto& stream, const Slots& slots) {
    const Py_ssize_t count = std::ranges::find(slots, nullptr) - slots.begin();
    const nb::object shape =
        count == 0 ? nb::none() : plain::or_raise(nb::steal(PyTuple_New(count)));
    for (Py_ssize_t i = 0; i < count; ++i) {
      PyTuple_SET_ITEM(shape.ptr(), i, Py_NewRef(slots[static_cast<std::size_t>(i)]));
    }
    return draw_plainly(calls::dtypes<double>, stream, {shape.ptr()}, fill);
  });
}

void define_random_state(nb::handle type) {
  using Rng = RandomState;
  define_common<Rng>(type);
  define_by_sides(type, "rand", TWISTATE_MEMBER(random));
  define_by_sides(type, "randn", TWISTATE_MEMBER(standard_normal));
  define<Rng>(type, "seed", "seed=None",
              [](const auto& stream, const Slots& slots) { return seed(stream, slots); });
  define<Rng>(type, "randint", "low, high=None, size=None, dtype=None, *, out=None",
              [](const auto& stream, const Slots& slots) {
                return draw_integers(stream, slots, slots[4], TWISTATE_MEMBER(randint));
              });
  define<Rng>(type, "choice", "a, size=None, replace=True, p=None, *, out=None",
              [](const auto& stream, const Slots& slots) {
                if (is_given(slots[4])) return nb::object();
                return draw_choice(stream, slots, TWISTATE_MEMBER(choice));
              });
}

void define_generator(nb::handle type) {
  using Rng = Generator;
  define_common<Rng>(type);
  define<Rng>(
      type, "standard_exponential", "size=None, dtype=None, method='zig', out=None",
      [](const auto& stream, const Slots& slots) {
        const auto is = [&](const char* name) {
          return PyUnicode_Check(slots[2]) && PyUnicode_CompareWithASCIIString(slots[2], name) == 0;
        };
        const bool is_zig = slots[2] == nullptr || is("zig");
        if (!is_zig && !is("inv")) return nb::object();
        using enum numpy::ExponentialMethod;
        return draw_plainly(
            calls::dtypes<double, float>, stream, {slots[0], slots[1], slots[3]},
            [&](Rng& rng, auto span) { rng.standard_exponential(span, is_zig ? zig : inv); });
      });
  define<Rng>(
      type, "integers", "low, high=None, size=None, dtype=None, endpoint=False, *, out=None",
      [](const auto& stream, const Slots& slots) {
        const std::optional<bool> endpoint = read_flag(slots[4], false);
        if (!endpoint) return nb::object();
        return draw_integers(stream, slots, slots[5],
                             [&](Rng& rng, auto... rest) { rng.integers(rest..., *endpoint); });
      });
  define<Rng>(type, "choice",
              "a, size=None, replace=True, p=None, axis=0, shuffle=True, *, out=None",
              [](const auto& stream, const Slots& slots) {
                const std::optional<bool> shuffles = read_flag(slots[5], true);
                if (!shuffles || !is_first_axis(slots[4]) || is_given(slots[6]))
                  return nb::object();
                return draw_choice(stream, slots,
                                   [&](Rng& rng, auto... rest) { rng.choice(rest..., *shuffles); });
              });
}

}  // namespace

void bind_shortcuts(nb::module_& module) {
  module.def("_add_shortcuts", [](nb::handle legacy, nb::handle modern, std::size_t spare_at) {
    const auto dialect_in = [](nb::handle type) {
      const nb::object slot = type.attr("_dialect");
      return static_cast<std::size_t>(
          reinterpret_cast<PyMemberDescrObject*>(slot.ptr())->d_member->offset);
    };
    StandIn<RandomState>::dialect_at = dialect_in(legacy);
    StandIn<RandomState>::spare_at = spare_at;
    StandIn<Generator>::dialect_at = dialect_in(modern);
    define_random_state(legacy);
    define_generator(modern);
  });
  module.def("_call_with_spare", [](nb::handle self, nb::handle work) {
    nb::object result;
    StandIn<RandomState>(self.ptr()).run(0, [&](RandomState& /*rng*/) {
      result = Callable{nb::borrow(work)}();
    });
    return result;
  });
}

}  // namespace twistate::binding
