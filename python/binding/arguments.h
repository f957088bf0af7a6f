// Python values to the library's arguments, and back. A value of the wrong type is a TypeError, and
// one out of range an Error that names the argument.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <limits>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "gil.h"
#include "twistate/any_integer.h"
#include "twistate/error.h"
#include "twistate/snapshot.h"

namespace twistate::binding {

namespace nb = nanobind;
using namespace nb::literals;

[[noreturn]] void refuse(const std::string& message);
[[noreturn]] void refuse_type(std::string_view name, std::string_view wanted, nb::handle value);

Callable imported(const char* module, const char* name);
bool is_instance(nb::handle value, const char* module, const char* type);
void warn(std::string_view message);  // as a RuntimeWarning

// One of the plain Python classes that results come in.
inline Callable record(const char* name) { return imported("twistate._records", name); }

// True for int and NumPy's integers, but not for arrays and tensors, which have __index__ too.
bool is_integer(nb::handle value);

nb::int_ to_index(nb::handle value, std::string_view name);

// "-0x1f". Unlike decimal, it has no limit on its length.
std::string to_hex(nb::handle value, std::string_view name);

AnyInteger to_any_integer(nb::handle value, std::string_view name);
AnyInteger to_any_integer(nb::handle value, std::string_view name, AnyInteger low, AnyInteger high);

template <class T>
T to_integer(nb::handle value, std::string_view name) {
  using Limits = std::numeric_limits<T>;
  return static_cast<T>(to_any_integer(value, name, Limits::min(), Limits::max()).value);
}

template <class T>
std::vector<T> to_integers(nb::handle values, std::string_view name) {
  std::vector<T> integers;
  for (const nb::handle value : values) {
    check_signals();
    integers.push_back(to_integer<T>(value, name));
  }
  return integers;
}

inline bool exceeds_int64(AnyInteger number) {
  return number.value > std::numeric_limits<std::int64_t>::max();
}

// Names from files need not be UTF-8, so they travel as Python's own file names do.
nb::str to_python(std::string_view text);
std::string to_text(nb::handle value, std::string_view name);
std::string to_path(nb::handle path);

// Takes bytes, a bytearray, a memoryview or an array.
nb::bytes to_python_bytes(nb::handle data);

inline std::string_view view_of(const nb::bytes& bytes) { return {bytes.c_str(), bytes.size()}; }

using AnySnapshot = std::variant<Snapshot, Snapshot64>;

// Takes whatever twistate.snapshot() takes.
AnySnapshot to_any_snapshot(nb::handle source);

// The same, but refuses MT19937-64.
Snapshot to_snapshot(nb::handle source);

// For a target that holds the words of one engine alone, and so refuses a dialect's extras.
State to_state(nb::handle source);
State64 to_state64(nb::handle source);

// A copy, as a Snapshot or a Snapshot64.
nb::object to_object(const AnySnapshot& snapshot);

}  // namespace twistate::binding
