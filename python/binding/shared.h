// A generator as Python holds it: any number of threads may call it at once.
#pragma once

#include <memory>
#include <utility>

#include "arguments.h"
#include "twistate/engine.h"

namespace twistate::binding {

// Holds a lock of Python's. Making the methods' names each time would cost more than a draw.
class HeldLock {
 public:
  explicit HeldLock(nb::handle lock) : lock_(lock.ptr()) {
    static PyObject* const name = PyUnicode_InternFromString("acquire");
    if (!nb::steal(park_at_shutdown([&] { return call(name); }))) throw nb::python_error();
  }
  ~HeldLock() {
    static PyObject* const name = PyUnicode_InternFromString("release");
    Py_XDECREF(call(name));
  }
  HeldLock(const HeldLock&) = delete;

 private:
  PyObject* call(PyObject* name) { return PyObject_VectorcallMethod(name, &lock_, 1, nullptr); }

  PyObject* lock_;
};

// The lock is Python's, because NumPy takes it too when it draws through a bit generator.
template <class T>
class Shared {
 public:
  explicit Shared(const T& value) : Shared(std::make_shared<T>(value)) {}
  explicit Shared(std::shared_ptr<T> value, nb::object lock = imported("threading", "RLock")())
      : value_(std::move(value)), lock_(std::move(lock)) {}

  // Calls work(T&) under the lock. For work that is over at once.
  template <class Work>
  auto locked(const Work& work) const {
    const HeldLock held(lock_);
    return work(*value_);
  }

  // The same with the GIL released, so `work` must not touch Python.
  template <class Work>
  auto released(const Work& work) const {
    return locked(
        [&](T& value) { return without_gil([&] { return work(value); }, Handlers::wait); });
  }

  // A dialect's engine, which keeps the whole generator alive and shares its lock.
  [[nodiscard]] Shared<Engine> engine() const {
    return Shared<Engine>(std::shared_ptr<Engine>(value_, &value_->engine()), lock_);
  }

  // For what never changes, and for those who take lock() themselves.
  [[nodiscard]] T& unlocked() const { return *value_; }
  [[nodiscard]] const nb::object& lock() const { return lock_; }

 private:
  std::shared_ptr<T> value_;
  nb::object lock_;
};

using SharedEngine = Shared<Engine>;

// An argument that is an Engine or an Engine64. The work that it is given must take both.
class EitherEngine {
 public:
  explicit EitherEngine(nb::handle rng) {
    if (rng.is_none() || !(nb::try_cast(rng, narrow_, false) || nb::try_cast(rng, wide_, false))) {
      refuse_type("rng", "an Engine or an Engine64", rng);
    }
  }

  [[nodiscard]] bool is_wide() const { return wide_ != nullptr; }

  void locked(const auto& work) const { is_wide() ? wide_->locked(work) : narrow_->locked(work); }
  void released(const auto& work) const {
    is_wide() ? wide_->released(work) : narrow_->released(work);
  }

 private:
  const SharedEngine* narrow_ = nullptr;
  const Shared<Engine64>* wide_ = nullptr;
};

// A class that goes by the name of the public module, which is the name that users import.
template <class T>
nb::class_<T> public_class(nb::handle scope, const char* module, const char* name,
                           const char* doc) {
  nb::class_<T> type(scope, name, doc, nb::is_final());
  type.attr("__module__") = module;
  return type;
}

template <class T>
void def_snapshot(nb::class_<Shared<T>>& type) {
  type.def("snapshot", [](const Shared<T>& self) {
    return self.locked([](const T& value) { return value.snapshot(); });
  });
}

// restore(), for a class that takes the State or the Snapshot that `convert` gives.
template <class T, class Saved>
void def_restore(nb::class_<Shared<T>>& type, Saved (*convert)(nb::handle)) {
  type.def(
      "restore",
      [convert](const Shared<T>& self, nb::handle source) {
        const Saved saved = convert(source);
        self.locked([&](T& value) { value.restore(saved); });
      },
      "source"_a, "Continues from any state. A refused one changes nothing.");
}

// Equality by value, and so no hash.
template <class T, class Equal>
void def_equality(nb::class_<T>& type, Equal equal) {
  type.def(
      "__eq__", [equal](const T& a, const T& b) { return equal(a, b); }, nb::is_operator());
  type.attr("__hash__") = nb::none();
}

}  // namespace twistate::binding
