// Parameters that are numbers or arrays, which broadcast as in NumPy.
#pragma once

#include "arrays.h"

namespace twistate::binding {

inline bool is_array(nb::handle value) {
  PyObject* const object = value.ptr();
  if (PyFloat_Check(object) || PyLong_Check(object) || PyUnicode_Check(object)) return false;
  if (!nb::hasattr(value, "ndim")) return PySequence_Check(object) != 0;
  // Release 1.0 took a tensor of one element for a number, as PyTorch does.
  return nb::hasattr(value, "numel") ? nb::cast<std::size_t>(Callable{value.attr("numel")}()) != 1
                                     : nb::cast<int>(value.attr("ndim")) > 0;
}

template <class T>
T to_number(nb::handle value, const char* name) {
  if constexpr (std::is_integral_v<T>) {
    return to_integer<T>(value, name);
  } else {
    T number = 0;
    if (!nb::try_cast(value, number)) refuse_type(name, "a number or an array", value);
    return number;
  }
}

inline std::string text_of(nb::handle value) { return nb::str(value).c_str(); }

struct Argument {
  const char* name;
  nb::handle value;
};

// That of `out`, or else that of all the arguments together.
inline nb::tuple shape_for(nb::handle out, std::initializer_list<Argument> arguments) {
  const Callable shape_of = imported("numpy", "shape");
  const bool has_out = !out.is_none();
  nb::tuple shape = has_out ? nb::tuple(shape_of(out)) : nb::tuple();
  for (const auto& [name, value] : arguments) {
    if (!is_array(value)) continue;
    const nb::tuple own(shape_of(value));
    // NumPy's rule takes longer than a short fill, and the usual cases do not need it.
    if (!has_out && shape.empty()) shape = own;
    if (own.empty() || own.equal(shape)) continue;
    try {
      const nb::tuple both(imported("numpy", "broadcast_shapes")(shape, own));
      if (!has_out) shape = both;
      if (both.equal(shape)) continue;
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError)) throw;
    }
    refuse(std::string(name) + " has shape " + text_of(own) + ", which does not broadcast to " +
           text_of(shape));
  }
  return shape;
}

// One parameter for each element. Reals are never taken for integers.
inline Array broadcast(const Argument& argument, nb::handle shape, Dtype dtype) {
  nb::object given = nb::borrow(argument.value);
  if (!is_array(given) && nb::hasattr(given, "numel")) given = Callable{given.attr("item")}();
  const nb::object values = imported("numpy", "asarray")(given);
  const nb::object found = values.attr("dtype");
  const std::string_view kinds = dtype.kind == 'f' ? "biuf" : "biu";
  if (kinds.find(nb::cast<char>(found.attr("kind"))) == kinds.npos &&
      nb::cast<std::size_t>(values.attr("size")) != 0) {
    const char* wanted =
        dtype.kind == 'f' ? " must hold real numbers, not " : " must hold integers, not ";
    throw nb::type_error((argument.name + (wanted + text_of(found))).c_str());
  }
  const bool fits = shape.equal(values.attr("shape"));
  return Array::read(fits ? values : imported("numpy", "broadcast_to")(values, shape),
                     argument.name, {dtype});
}

}  // namespace twistate::binding
