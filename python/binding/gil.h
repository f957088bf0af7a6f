// Giving up the GIL, and surviving the interpreter's end.
#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <exception>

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

// Runs `work`, which must not touch Python, with the GIL released.
template <class Work>
auto without_gil(const Work& work) {
  struct Release {
    ~Release() {
      park_at_shutdown([this] {
        PyEval_RestoreThread(thread);
        return true;
      });
    }
    PyThreadState* thread = PyEval_SaveThread();
  } release;
  return work();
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
