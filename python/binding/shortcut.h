// A method that overrides one of NumPy's, and leaves to it every call that it has no shortcut for.
// nanobind's dispatch would cost as much as a whole draw, so this is a plain method descriptor.
#pragma once

#include <algorithm>
#include <array>
#include <functional>
#include <string>
#include <vector>

#include "plain.h"

namespace twistate::binding {

// One for each parameter, in the order of the signature. Null if it was not given.
using Slots = std::array<PyObject*, 8>;

inline bool is_given(PyObject* slot) { return slot != nullptr && slot != Py_None; }

class Shortcut {
 public:
  // To decline, it gives null or throws an Error, and has then drawn nothing.
  using Attempt = std::function<nb::object(PyObject* self, const Slots&)>;

  // `signature` is Python's: "low, high=None, *, out=None", or "*args".
  Shortcut(const char* name, const std::string& signature, nb::object inherited, Attempt attempt)
      : name_(name), inherited_(std::move(inherited)), attempt_(std::move(attempt)) {
    for (const nb::handle part : nb::str(signature.c_str()).attr("split")(", ")) {
      const std::string text = nb::str(part).c_str();
      if (text.starts_with('*')) {
        positional_ = text == "*" ? names_.size() : last_slot;
        continue;
      }
      const std::string keyword = text.substr(0, text.find('='));
      if (keyword == "out") out_ = names_.size();
      names_.push_back(PyUnicode_InternFromString(keyword.c_str()));
      if (keyword == text) required_ = names_.size();
    }
    if (signature.find('*') == signature.npos) positional_ = names_.size();
    const nb::object doc = inherited_.attr("__doc__");
    doc_ = concat(name, "($self, /, ", signature, ")\n--\n\n",
                  doc.is_none() ? "" : nb::str(doc).c_str());
  }

  // A descriptor holds no data, so `Unique` is a type that no other call uses.
  template <class Unique>
  static void define(nb::handle type, Shortcut shortcut) {
    static const Shortcut* const kept = new Shortcut(std::move(shortcut));
    const auto entry =
        +[](PyObject* self, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
          return kept->run(self, arguments, static_cast<std::size_t>(count), keywords);
        };
    static PyMethodDef method{kept->name_,
                              reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(entry)),
                              METH_FASTCALL | METH_KEYWORDS, kept->doc_.c_str()};
    type.attr(method.ml_name) = plain::or_raise(
        nb::steal(PyDescr_NewMethod(reinterpret_cast<PyTypeObject*>(type.ptr()), &method)));
  }

 private:
  static constexpr std::size_t last_slot = Slots().size() - 1;  // which is always null

  bool match(Slots& slots, PyObject* const* arguments, std::size_t count,
             PyObject* keywords) const {
    if (count > positional_) return false;
    for (std::size_t i = 0; i < count; ++i) slots[i] = arguments[i];
    for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
      PyObject* const keyword = PyTuple_GET_ITEM(keywords, i);
      auto found = std::ranges::find(names_, keyword);
      if (found == names_.end()) {
        found = std::ranges::find_if(
            names_, [&](PyObject* name) { return PyUnicode_Compare(name, keyword) == 0; });
      }
      if (found == names_.end()) return false;
      PyObject*& slot = slots[static_cast<std::size_t>(found - names_.begin())];
      if (slot != nullptr) return false;
      slot = arguments[count + static_cast<std::size_t>(i)];
    }
    return std::find(slots.data(), slots.data() + required_, nullptr) == slots.data() + required_;
  }

  nb::object attempt(PyObject* self, const Slots& slots) const {
    try {
      return attempt_(self, slots);
    } catch (const Error&) {
      return {};  // NumPy has its own words for it
    }
  }

  static bool is_refusal() {
    return std::ranges::any_of(
        std::array{PyExc_TypeError, PyExc_ValueError, PyExc_IndexError, PyExc_OverflowError},
        PyErr_ExceptionMatches);
  }

  // Where NumPy's types are not ours: one integer is Python's, whatever the dtype, and one item of
  // a population is never wrapped in an array.
  [[nodiscard]] nb::object with_our_type(const nb::object& result, const Slots& slots) const {
    if (std::string_view(name_) != "choice") {
      return plain::is_a(result.ptr(), plain::np.generic) ? result.attr("item")() : result;
    }
    const plain::ArrayFields* const array = plain::array(result.ptr());
    const bool is_wrapped = array != nullptr && array->ndim == 0 && is_given(slots[1]) &&
                            !PyLong_Check(slots[0]) && !plain::is_integer(slots[0]);
    return is_wrapped ? nb::object(result[nb::tuple()]) : result;
  }

  PyObject* run(PyObject* self, PyObject* const* arguments, std::size_t count,
                PyObject* keywords) const {
    const auto pass_to = [&](const nb::object& method) {
      return park_at_shutdown(
          [&] { return PyObject_Vectorcall(method.ptr(), arguments, count, keywords); });
    };
    try {
      Slots slots{};
      if (match(slots, arguments, count, keywords)) {
        if (nb::object result = attempt(self, slots)) return result.release().ptr();
      }
      nb::object refusal = nb::none();
      // NumPy takes any `out` for an array, without looking.
      if (!is_given(slots[out_]) || plain::is_a(slots[out_], plain::np.ndarray)) {
        PyObject* const result =
            pass_to(plain::or_raise(nb::steal(PyMethod_New(inherited_.ptr(), self))));
        if (result != nullptr) return with_our_type(nb::steal(result), slots).release().ptr();
        if (!is_refusal()) return nullptr;
        refusal = nb::borrow(nb::python_error().value());
      }
      return pass_to(Callable{nb::handle(self).attr("_second_try")}(name_, refusal));
    } catch (nb::python_error& error) {
      error.restore();
    } catch (const std::exception&) {  // bad_alloc or length_error
      PyErr_NoMemory();
    }
    return nullptr;
  }

  const char* name_;
  std::string doc_;
  nb::object inherited_;
  Attempt attempt_;
  std::vector<PyObject*> names_;
  std::size_t required_ = 0;
  std::size_t positional_ = 0;
  std::size_t out_ = last_slot;
};

}  // namespace twistate::binding
