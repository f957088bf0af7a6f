// The recorder behind twistate.trace. At each call and return that the interpreter reports, it
// looks at the generators' own memory, so it sees every draw, whoever made it, and changes none.
// It runs no Python code to make a record, so the GIL keeps the records whole and in order.
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <tuple>

#include "arguments.h"
#include "base/fail.h"
#include "base/hex.h"
#include "parts.h"
#include "twistate/jump.h"

namespace twistate::binding {
namespace {

constexpr std::int64_t longest_draw = std::int64_t{1} << 36;
constexpr std::size_t most_places = 1 << 14;
constexpr std::array<std::string_view, 6> setters = {
    "seed", "manual_seed", "set_state", "setstate", "__setstate__", "set_bit_generator"};

// Where a generator keeps its words. The numbers are read afresh, since other threads write them.
struct Watch {
  std::string stream;
  nb::object owner;
  const volatile std::uint32_t* block = nullptr;
  const volatile std::int32_t* counter = nullptr;
  bool counts_down = false;
  State last{};
  std::int32_t last_counter = -1;
  const void* last_thread = nullptr;

  [[nodiscard]] bool has_moved() const {
    return *counter != last_counter || block[1] != last.state[1] || block[0] != last.state[0];
  }
  [[nodiscard]] State state(std::int32_t count) const {
    constexpr std::uint32_t span = block_words + 1;
    const auto given = static_cast<std::uint32_t>(count);
    const std::uint32_t next = counts_down ? span - given : given;
    State now{.seed = 0,
              .left = static_cast<std::int32_t>(span - next),
              .seeded = true,
              .next = next,
              .state = {}};
    std::copy_n(block, block_words, now.state.begin());
    return now;
  }
};

std::string text_of(nb::handle text) {
  if (!text || !PyUnicode_Check(text.ptr())) return "";
  const nb::object bytes = nb::steal(PyUnicode_EncodeFSDefault(text.ptr()));
  if (bytes) return PyBytes_AsString(bytes.ptr());
  PyErr_Clear();
  return "?";
}

std::string_view name_in(PyObject* text) {
  if (text == nullptr || !PyUnicode_Check(text) || !PyUnicode_IS_ASCII(text)) return {};
  return PyUnicode_AsUTF8(text);
}

// Valid while the callable lives.
struct Callee {
  std::string_view name{}, module{};

  // The stream that it may move while other threads run, or nothing.
  [[nodiscard]] std::string_view library() const {
    return module.starts_with("torch")          ? "pytorch"
           : module.starts_with("numpy.random") ? "numpy"
                                                : "";
  }
};

// Asks only the types whose answer runs no code of the user's.
Callee callee_of(PyObject* callable) {
  if (callable == nullptr || PyFunction_Check(callable)) return {};
  if (PyCFunction_Check(callable)) {
    const auto* function = reinterpret_cast<PyCFunctionObject*>(callable);
    std::string_view module = name_in(function->m_module);
    if (module.empty() && function->m_self != nullptr) {
      const PyTypeObject* type = Py_TYPE(function->m_self);
      while (std::strchr(type->tp_name, '.') == nullptr && type->tp_base) type = type->tp_base;
      module = type->tp_name;
    }
    return {function->m_ml->ml_name, module};
  }
  if (Py_IS_TYPE(callable, &PyMethodDescr_Type)) {
    return {name_in(PyDescr_NAME(callable)), PyDescr_TYPE(callable)->tp_name};
  }
  if (std::strstr(Py_TYPE(callable)->tp_name, "cython_function") == nullptr) return {};
  return {name_in(nb::getattr(callable, "__name__", nb::none()).ptr()),
          name_in(nb::getattr(callable, "__module__", nb::none()).ptr())};
}

// Whose code a file is. _trace.py has the same numbers.
enum Owner { runtime, package, user };
using Folder = std::tuple<std::string, int, std::size_t>;  // prefix, owner, characters to drop

struct Place {
  int owner = user;
  std::string text;  // file:LINE
  std::string mark;
  bool reads_as_setter = false;
};

// The mark hashes the line's text and how many equal lines precede it, so it stays the same when
// the file is moved or edited elsewhere.
void read_source(Place& place, const std::string& path, int number) {
  std::map<std::string, int> seen;
  std::string line;
  std::error_code ignored;
  std::ifstream file;
  if (std::filesystem::is_regular_file(path, ignored)) file.open(path);
  for (int count = 0; count < number && std::getline(file, line); ++count) {
    line.erase(line.find_last_not_of(" \t\r") + 1).erase(0, line.find_first_not_of(" \t"));
    ++seen[line];
  }
  if (!file.is_open() || file.fail()) line.clear();
  place.reads_as_setter = std::ranges::any_of(
      setters, [&](auto name) { return line.find(concat(name, "(")) != std::string::npos; });
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : concat(line, "\n", line.empty() ? number : seen[line])) {
    hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  }
  place.mark = hex_digits(hash).substr(8);
}

// What the interpreter has just done.
struct Event {
  PyObject* returned = nullptr;  // the native callable that has returned
  bool is_entry = false;         // the frame is new, so its caller made any draw
  int line = 0;                  // if the frame has left the line that made it
};

class Recorder {
 public:
  Recorder(int file, std::vector<Folder> folders, nb::object refresh)
      : file_(file), folders_(std::move(folders)), refresh_(std::move(refresh)) {}

  void watch(Watch next) {
    const auto old = std::ranges::find(watches_, next.stream, &Watch::stream);
    if (old != watches_.end()) {
      old->owner = next.owner;
      old->block = next.block;
      old->counter = next.counter;
      return;
    }
    next.last_counter = *next.counter;
    next.last = next.state(next.last_counter);
    next.last_thread = PyThreadState_Get();
    write(concat(next.stream, "\tstart\t", fingerprint(next.last), "\n"));
    watches_.push_back(std::move(next));
  }

  void follow(const std::uintptr_t* slot) {
    slot_ = slot;
    in_slot_ = *slot;
  }

  void look(const Event& event, PyObject* calling = nullptr) {
    const void* thread = PyThreadState_Get();
    std::erase_if(calls_, [&](const auto& call) { return call.first == thread; });
    if (!failure.empty()) return;
    if (PyDict_GET_SIZE(modules_) != module_count_ || *slot_ != in_slot_) {
      module_count_ = PyDict_GET_SIZE(modules_);
      in_slot_ = *slot_;
      nb::object(refresh_).operator()();  // a copy, as another thread may stop us meanwhile
    }
    for (Watch& watch : watches_) {
      if (watch.has_moved()) record(watch, event, thread);
    }
    const std::string_view library = callee_of(calling).library();
    if (!library.empty()) calls_.emplace_back(thread, library);
  }

  std::string failure;  // once there is one, nothing more is recorded

 private:
  void record(Watch& watch, const Event& event, const void* thread) {
    if (getpid() != process_) return;
    // NumPy and PyTorch draw without the GIL, so a bystander can be the first to see a draw. It is
    // left to a thread that is inside the library; of two such, to the one that drew last.
    const auto claim = [&](const void* who, std::string_view library) {
      return library == watch.stream ? 1 + (who == watch.last_thread) : 0;
    };
    const Callee callee = callee_of(event.returned);
    int rival = 0;
    for (const auto& [who, library] : calls_) rival = std::max(rival, claim(who, library));
    if (rival > claim(thread, callee.library())) return;

    const std::int32_t counter = *watch.counter;
    const State now = watch.state(counter);
    const auto [where, reads_as_setter] = locate(event);
    const bool is_set =
        callee.name.empty() ? reads_as_setter : std::ranges::count(setters, callee.name) != 0;
    try {
      std::optional<std::int64_t> words;
      if (!is_set) words = distance_between(watch.last, now, longest_draw);
      if (!is_set && !words && rival != 0) return;  // caught in the middle of a twist
      if (is_set ? now != watch.last : words != 0) {
        write(concat(watch.stream, "\t", words > 0 ? concat(words.value_or(0)) : "set", "\t",
                     fingerprint(now), "\t", printable(callee.name), "\t", where, "\n"));
      }
    } catch (const Error& error) {
      if (rival != 0) return;
      failure = concat("stream '", watch.stream, "': ", error.what());
    }
    watch.last = now;
    watch.last_counter = counter;
    watch.last_thread = thread;
  }

  const Place& place_of(const std::string& path, int line) {
    const auto [entry, is_new] = places_.try_emplace({path, line});
    Place& place = entry->second;
    if (!is_new) return place;
    std::size_t dropped = 0;
    for (const auto& [prefix, owner, length] : folders_) {
      if (!path.starts_with(prefix)) continue;
      place.owner = owner;
      dropped = length;
    }
    place.text = concat(printable(path.substr(dropped)), ":", line);
    read_source(place, path, line);
    return place;
  }

  // The last five fields of a record, and whether the innermost line seems to set a state.
  std::pair<std::string, bool> locate(const Event& event) {
    if (places_.size() > most_places) places_.clear();
    std::array<const Place*, 3> innermost_of{};
    std::array<nb::object, 3> code_of;
    const Place* innermost = nullptr;
    const auto as_frame = [](nb::handle frame) {
      return reinterpret_cast<PyFrameObject*>(frame.ptr());
    };
    const auto owned = [](auto* object) { return nb::steal(reinterpret_cast<PyObject*>(object)); };
    nb::object frame = nb::borrow(reinterpret_cast<PyObject*>(PyEval_GetFrame()));
    if (frame && event.is_entry) frame = owned(PyFrame_GetBack(as_frame(frame)));
    for (; frame && !innermost_of[user]; frame = owned(PyFrame_GetBack(as_frame(frame)))) {
      const nb::object code = owned(PyFrame_GetCode(as_frame(frame)));
      const int line =
          !innermost && event.line ? event.line : PyFrame_GetLineNumber(as_frame(frame));
      const Place& place = place_of(text_of(code.attr("co_filename")), std::max(line, 0));
      if (!innermost) innermost = &place;
      const auto owner = static_cast<std::size_t>(place.owner);
      if (innermost_of[owner]) continue;
      innermost_of[owner] = &place;
      code_of[owner] = code;
    }
    if (!innermost) return {"?:0\t\t\t\t", false};
    const Owner best = innermost_of[user] ? user : innermost_of[package] ? package : runtime;
    const Place *named = innermost_of[best], *through = innermost_of[package];
    return {concat(named->text, "\t", printable(text_of(code_of[best].attr("co_name"))), "\t",
                   named->mark, "\t", through && through != named ? through->text : "", "\t",
                   innermost != named && innermost != through ? innermost->text : ""),
            innermost->reads_as_setter};
  }

  // Unbuffered, so that a killed run loses nothing.
  void write(std::string_view line) {
    while (!line.empty() && failure.empty()) {
      const ssize_t count = ::write(file_, line.data(), line.size());
      if (count >= 0) {
        line.remove_prefix(static_cast<std::size_t>(count));
      } else if (errno != EINTR) {
        failure = std::generic_category().message(errno);
      }
    }
  }

  int file_;
  pid_t process_ = getpid();
  std::vector<Folder> folders_;  // the last match counts
  // Called when a module has come, or *slot_ has changed, to bring the watches up to date.
  nb::object refresh_;
  PyObject* modules_ = PyImport_GetModuleDict();
  Py_ssize_t module_count_ = 0;
  std::uintptr_t in_slot_ = 0;
  const std::uintptr_t* slot_ = &in_slot_;
  std::vector<Watch> watches_;
  std::vector<std::pair<const void*, std::string_view>> calls_;  // threads inside a library
  std::map<std::pair<std::string, int>, Place> places_;
};

// Never destroyed, since the interpreter may be gone by then.
std::shared_ptr<Recorder>& recorder() {
  static auto* const current = new std::shared_ptr<Recorder>;
  return *current;
}

// False with a Python error set.
bool look(const Event& event, PyObject* calling = nullptr) noexcept {
  const std::shared_ptr<Recorder> held = recorder();
  try {
    if (held) held->look(event, calling);
  } catch (nb::python_error& error) {
    error.restore();
    return false;
  } catch (const std::exception& error) {
    held->failure = error.what();
  }
  return true;
}

PyObject* unbound(PyObject* callable) {
  return PyMethod_Check(callable) ? PyMethod_GET_FUNCTION(callable) : callable;
}

// The callbacks of sys.monitoring, which calls them far too often for nanobind's dispatch.
enum class Moment { call, native_return, entry, exit };
template <Moment moment>
PyObject* on(PyObject* /*self*/, PyObject* const* arguments, Py_ssize_t count) {
  PyObject* callable = count == 4 ? unbound(arguments[2]) : nullptr;
  const Event event{.returned = moment == Moment::native_return ? callable : nullptr,
                    .is_entry = moment == Moment::entry};
  return look(event, moment == Moment::call ? callable : nullptr) ? Py_NewRef(Py_None) : nullptr;
}

template <Moment moment>
nb::object callback() {
  static PyMethodDef method{"trace",
                            reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(on<moment>)),
                            METH_FASTCALL, nullptr};
  return nb::steal(PyCFunction_New(&method, nullptr));
}

// Before Python 3.12. Nothing reports NumPy's calls there, so their draws show at the next line.
int on_old_event(PyObject* /*self*/, PyFrameObject* frame, int what, PyObject* argument) {
  thread_local std::vector<int> lines;  // of the frames that have begun
  if (lines.empty()) lines.push_back(0);
  const bool has_returned = what == PyTrace_C_RETURN || what == PyTrace_C_EXCEPTION;
  const Event event{.returned = has_returned ? argument : nullptr,
                    .is_entry = what == PyTrace_CALL,
                    .line = what == PyTrace_LINE ? lines.back() : 0};
  if (what == PyTrace_CALL) lines.push_back(0);
  if (what == PyTrace_CALL || what == PyTrace_LINE) lines.back() = PyFrame_GetLineNumber(frame);
  if (what == PyTrace_RETURN) lines.pop_back();
  return look(event, what == PyTrace_C_CALL ? argument : nullptr) ? 0 : -1;
}

int on_old_native_event(PyObject* self, PyFrameObject* frame, int what, PyObject* argument) {
  if (what == PyTrace_CALL || what == PyTrace_RETURN) return 0;
  return on_old_event(self, frame, what, argument);
}

template <class Number>
const Number* at(std::uintptr_t address) {
  return reinterpret_cast<const Number*>(address);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

void bind_trace(nb::module_& module) {
  module.def("_trace_start", [](int file, nb::handle folders, nb::object refresh) {
    std::vector<Folder> all;
    for (const nb::handle folder : folders) {
      all.emplace_back(text_of(folder[0]), nb::cast<int>(folder[1]),
                       nb::cast<std::size_t>(folder[2]));
    }
    recorder() = std::make_shared<Recorder>(file, std::move(all), std::move(refresh));
    return nb::make_tuple(callback<Moment::call>(), callback<Moment::native_return>(),
                          callback<Moment::entry>(), callback<Moment::exit>());
  });
  module.def("_trace_watch", [](std::string stream, nb::object owner, std::uintptr_t block,
                                std::uintptr_t counter, bool counts_down) {
    if (!recorder()) return;
    recorder()->watch({std::move(stream), std::move(owner), at<std::uint32_t>(block),
                       at<std::int32_t>(counter), counts_down});
  });
  module.def("_trace_follow", [](std::uintptr_t slot) {
    if (recorder()) recorder()->follow(at<std::uintptr_t>(slot));
  });
  module.def("_trace_thread", [](bool profiles) {
    PyEval_SetTrace(on_old_event, nullptr);
    if (profiles) PyEval_SetProfile(on_old_native_event, nullptr);
  });
  module.def("_trace_stop", [] {
    const std::shared_ptr<Recorder> last = std::exchange(recorder(), nullptr);
    if (!last) return std::string();
    return std::exchange(last->failure, "stopped");
  });
}

}  // namespace twistate::binding
