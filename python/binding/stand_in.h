// The stream of a generator of _stand_ins.py, which NumPy's own methods draw from too.
#pragma once

#include <functional>

#include "plain.h"
#include "shared.h"
#include "twistate/numpy.h"

struct twistate::numpy::detail::SpareAccess {
  static std::optional<double>& of(RandomState& rng) { return rng.spare_normal_; }
};

namespace twistate::binding {

template <class Rng>
class StandIn {
 public:
  // Where the object keeps its dialect, and a RandomState of NumPy's its spare normal.
  static inline std::size_t dialect_at = 0;
  static inline std::size_t spare_at = 0;

  explicit StandIn(PyObject* self)
      : self_(self), dialect_(nb::borrow(field<PyObject*>(dialect_at))) {
    static const nb::handle type = nb::type<Shared<Rng>>();
    if (!dialect_ || !dialect_.type().is(type) || !nb::inst_ready(dialect_)) {
      PyErr_SetString(PyExc_TypeError, "the generator's __init__ has not been called");
      throw nb::python_error();
    }
  }

  // Calls work(Rng&) under the lock, with the GIL released if it has many `steps`.
  template <class Work>
  void run(std::size_t steps, const Work& work) const {
    run_erased(steps, std::cref(work));
  }

 private:
  // As in NumPy's aug_bitgen_t.
  struct Spare {
    int is_there;
    double value;
  };

  template <class T>
  [[nodiscard]] T& field(std::size_t offset) const {
    return *reinterpret_cast<T*>(reinterpret_cast<char*>(self_) + offset);
  }

  void run_erased(std::size_t steps, const std::function<void(Rng&)>& work) const {
    using numpy::detail::SpareAccess;
    constexpr std::size_t many_steps = 500;
    const Shared<Rng>& shared = *nb::inst_ptr<Shared<Rng>>(dialect_);
    Rng& rng = shared.unlocked();
    const HeldLock held(shared.lock());
    // Between calls, the spare normal that counts is NumPy's.
    if constexpr (std::is_same_v<Rng, numpy::RandomState>) {
      const Spare& spare = field<Spare>(spare_at);
      SpareAccess::of(rng) = spare.is_there != 0 ? std::optional(spare.value) : std::nullopt;
    }
    steps < many_steps ? work(rng) : without_gil([&] { work(rng); }, Handlers::wait);
    if constexpr (std::is_same_v<Rng, numpy::RandomState>) {
      const std::optional<double>& spare = SpareAccess::of(rng);
      field<Spare>(spare_at) = {spare.has_value(), spare.value_or(0)};
    }
  }

  PyObject* self_;
  nb::object dialect_;
};

}  // namespace twistate::binding
