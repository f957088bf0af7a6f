// The commonest arguments, read in a few nanoseconds. Unlike arguments.h, this refuses nothing: it
// gives no value for whatever is not plain, and the caller then takes a slower way.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

#include "arrays.h"
#include "base/fail.h"

namespace twistate::binding::plain {

// The beginnings of NumPy's PyArray_Descr and PyArrayObject, which are part of its ABI. They are
// repeated here so that building needs no NumPy.
struct DtypeFields {
  PyObject head;
  PyObject* scalar_type;
  char kind;
};

struct ArrayFields {
  static constexpr int c_contiguous = 0x1, aligned = 0x100, writable = 0x400;

  PyObject head;
  char* data;
  int ndim;
  Py_ssize_t* shape;
  Py_ssize_t* strides;
  PyObject* base;
  DtypeFields* dtype;
  int flags;

  [[nodiscard]] bool has(int wanted) const { return (flags & wanted) == wanted; }
  [[nodiscard]] std::size_t count() const {
    std::size_t count = 1;
    for (int axis = 0; axis < ndim; ++axis) count *= static_cast<std::size_t>(shape[axis]);
    return count;
  }
};

// Looked up once, when the module is loaded, and never released.
struct NumpyNames {
  nb::handle asarray, dtype, empty, floating, generic, integer, ndarray;
};
inline NumpyNames np;

inline void look_up_numpy() {
  const auto find = [](const char* name) { return imported("numpy", name).object.release(); };
  np = {find("asarray"), find("dtype"),   find("empty"),  find("floating"),
        find("generic"), find("integer"), find("ndarray")};
}

inline bool is_a(PyObject* value, nb::handle type) {
  return PyObject_TypeCheck(value, reinterpret_cast<PyTypeObject*>(type.ptr())) != 0;
}

// Null with a Python error set, if the call raises.
inline nb::object call(nb::handle function, std::initializer_list<PyObject*> arguments) {
  return nb::steal(park_at_shutdown([&] {
    return PyObject_Vectorcall(function.ptr(), arguments.begin(), arguments.size(), nullptr);
  }));
}

inline nb::object or_raise(nb::object result) {
  if (!result) throw nb::python_error();
  return result;
}

// For a step whose error the slower way will meet again.
inline nb::object or_null(nb::object result) {
  if (!result && PyErr_ExceptionMatches(PyExc_Exception) == 0) throw nb::python_error();
  if (!result) PyErr_Clear();
  return result;
}

// NumPy keeps one object for each of these.
template <class T>
DtypeFields* dtype() {
  static PyObject* const object = np.dtype(concat(dtype_of<T>.kind, sizeof(T))).release().ptr();
  return reinterpret_cast<DtypeFields*>(object);
}

inline const ArrayFields* array(PyObject* value) {
  const bool is_exact = nb::handle(value).type().is(np.ndarray);
  return is_exact ? reinterpret_cast<const ArrayFields*>(value) : nullptr;
}

template <class T>
std::optional<std::span<const T>> vector(PyObject* value) {
  const ArrayFields* const fields = array(value);
  if (fields == nullptr || fields->ndim != 1 || fields->dtype != dtype<T>() ||
      !fields->has(ArrayFields::c_contiguous | ArrayFields::aligned)) {
    return std::nullopt;
  }
  return std::span(reinterpret_cast<const T*>(fields->data), fields->count());
}

inline bool is_integer(PyObject* value) {
  return PyLong_CheckExact(value) || (is_a(value, np.integer) && PyIndex_Check(value));
}

template <class T>
std::optional<T> number(PyObject* value) {
  if constexpr (std::is_same_v<T, bool>) {
    if (PyBool_Check(value)) return value == Py_True;
  } else if constexpr (std::is_same_v<T, double>) {
    if (PyFloat_CheckExact(value)) return PyFloat_AS_DOUBLE(value);
    if (!is_integer(value) && !is_a(value, np.floating)) return std::nullopt;
    if (const nb::object real = or_null(nb::steal(PyNumber_Float(value)))) {
      return PyFloat_AS_DOUBLE(real.ptr());
    }
  } else if (is_integer(value)) {
    int overflow = 0;
    const long long small = PyLong_AsLongLongAndOverflow(value, &overflow);
    if constexpr (std::is_same_v<T, AnyInteger>) {
      return overflow == 0 ? AnyInteger(small) : to_any_integer(value, "a number");
    } else if (overflow == 0 && std::in_range<T>(small)) {
      return static_cast<T>(small);
    }
  }
  return std::nullopt;
}

// The items of a list or a tuple.
template <class T>
std::optional<std::vector<T>> numbers(PyObject* items) {
  if (!PyList_CheckExact(items) && !PyTuple_CheckExact(items)) return std::nullopt;
  std::vector<T> values;
  values.reserve(static_cast<std::size_t>(PySequence_Fast_GET_SIZE(items)));
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(items); ++i) {
    const std::optional<T> value = number<T>(PySequence_Fast_GET_ITEM(items, i));
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

// A list, a tuple or an array of one dimension, which is not copied.
template <class T>
class List {
 public:
  explicit List(PyObject* items) : span_(vector<T>(items)) {
    if (!span_) copy_ = numbers<T>(items);
    if (copy_) span_ = *copy_;
  }
  List(const List&) = delete;

  explicit operator bool() const { return span_.has_value(); }
  std::span<const T> operator*() const { return span_.value_or(std::span<const T>()); }
  [[nodiscard]] const std::optional<std::span<const T>>& span() const { return span_; }

 private:
  std::optional<std::vector<T>> copy_;
  std::optional<std::span<const T>> span_;
};

}  // namespace twistate::binding::plain
