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

// A program's own signal handler may save a checkpoint, so it must wait for the end of a call that
// changes a generator or a file. Plain Ctrl-C stops any call.
enum class Handlers { run, wait };

class ReleasedGil {
 public:
  // A Python exception is set. It is no std::exception, so that the library lets it pass.
  struct Raised {};

  explicit ReleasedGil(Handlers handlers) : handlers_(handlers) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    park_at_shutdown([this] {
      PyEval_RestoreThread(thread_);
      return true;
    });
  }

 private:
  static bool is_interrupted() {
    const nanobind::object signals = nanobind::module_::import_("_signal");
    return signals.attr("getsignal")(SIGINT).is(signals.attr("default_int_handler")) &&
           PyOS_InterruptOccurred() != 0;
  }

  void obey_interrupt() {
    PyEval_RestoreThread(thread_);
    bool has_raised = true;
    try {
      if (handlers_ == Handlers::run) check_signals();
      has_raised = is_interrupted();
      if (has_raised) PyErr_SetNone(PyExc_KeyboardInterrupt);
    } catch (nanobind::python_error& error) {
      error.restore();
    }
    thread_ = PyEval_SaveThread();
    if (has_raised) throw Raised();
  }

  Handlers handlers_;
  ProgressWatcher watcher_{PyThread_get_thread_ident() == main_thread
                               ? [this](const ProgressReport&) { obey_interrupt(); }
                               : ProgressWatcher::Callback()};
  PyThreadState* thread_ = PyEval_SaveThread();
};

// Runs `work`, which must not touch Python, with the GIL released. Ctrl-C stops it.
template <class Work>
auto without_gil(const Work& work, Handlers handlers = Handlers::run) {
  try {
    ReleasedGil released(handlers);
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
