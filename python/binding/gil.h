// Giving up the GIL, and surviving the interpreter's end.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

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
  // A signal's handler has raised. It is no std::exception, so that the library lets it pass.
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
  void run_signal_handlers() {
    PyEval_RestoreThread(thread_);
    const bool has_raised = PyErr_CheckSignals() != 0;
    thread_ = PyEval_SaveThread();
    if (has_raised) throw Raised();
  }

  ProgressWatcher watcher_{PyThread_get_thread_ident() == main_thread
                               ? [this](const ProgressReport&) { run_signal_handlers(); }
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
