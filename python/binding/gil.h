// Giving up the GIL, and surviving the interpreter's end.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <csignal>
#include <exception>

#include "twistate/progress.h"

namespace twistate::binding {

// Before 3.14, Python ends a daemon thread that wants the GIL at shutdown by unwinding its stack,
// and C++ frames turn that into an abort. Such a thread sleeps here instead, as in later Pythons.
template <class Call>
auto park_at_shutdown(const Call& call) {
  struct Guard {
    ~Guard() {
      while (!has_returned && std::uncaught_exceptions() == exceptions) pause();
    }
    bool has_returned = false;
    int exceptions = std::uncaught_exceptions();
  } guard;
  auto result = call();
  guard.has_returned = true;
  return result;
}

// Raises KeyboardInterrupt after Ctrl-C. For loops that hold the GIL.
inline void check_signals() {
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

// The only thread in which Python handles signals.
inline unsigned long main_thread = 0;

class ReleasedGil {
 public:
  // KeyboardInterrupt is set. It is no std::exception, so that the library lets it pass.
  struct Raised {};

  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    park_at_shutdown([this] {
      PyEval_RestoreThread(thread_);
      return true;
    });
  }

 private:
  // A program's own handlers wait for the call's end: one that saves a checkpoint must not see a
  // generator in the middle of a fill.
  static bool is_interrupted() {
    const nanobind::object signals = nanobind::module_::import_("_signal");
    return signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) &&
           PyOS_InterruptOccurred() != 0;
  }

  void obey_interrupt() {
    PyEval_RestoreThread(thread_);
    bool has_raised = true;
    try {
      has_raised = is_interrupted();
      if (has_raised) PyErr_SetNone(PyExc_KeyboardInterrupt);
    } catch (nanobind::python_error& error) {
      error.restore();
    }
    thread_ = PyEval_SaveThread();
    if (has_raised) throw Raised();
  }

  ProgressWatcher watcher_{PyThread_get_thread_ident() == main_thread
                               ? [this](const ProgressReport&) { obey_interrupt(); }
                               : ProgressWatcher::Callback()};
  PyThreadState* thread_ = PyEval_SaveThread();
};

// Runs `work`, which must not touch Python, with the GIL released. Ctrl-C stops it.
template <class Work>
auto without_gil(const Work& work) {
  try {
    ReleasedGil released;
    return work();
  } catch (const ReleasedGil::Raised&) {
    throw nanobind::python_error();
  }
}

// A Python object that may be called. Python code gives up the GIL whenever it likes.
struct Callable {
  template <class... Arguments>
  nanobind::object operator()(const Arguments&... arguments) const {
    return park_at_shutdown([&] { return object(arguments...); });
  }

  nanobind::object object;
};

}  // namespace twistate::binding
