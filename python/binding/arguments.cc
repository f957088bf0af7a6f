#include "arguments.h"

namespace twistate::binding {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::string spell(AnyInteger bound) {
  return bound.value < 0 ? std::to_string(static_cast<std::int64_t>(bound.value))
                         : std::to_string(static_cast<std::uint64_t>(bound.value));
}

template <class Wanted>
Wanted snapshot_as(nb::handle source, const char* refusal) {
  const AnySnapshot snapshot = to_any_snapshot(source);
  if (!std::holds_alternative<Wanted>(snapshot)) throw Error(ErrorCode::unsupported, refusal);
  return std::get<Wanted>(snapshot);
}

}  // namespace

void refuse(const std::string& message) { throw Error(ErrorCode::invalid_argument, message); }

void refuse_type(std::string_view name, std::string_view wanted, nb::handle value) {
  const std::string message = std::string(name) + " must be " + std::string(wanted) + ", not " +
                              nb::inst_name(value).c_str();
  throw nb::type_error(message.c_str());
}

Callable imported(const char* module, const char* name) {
  check_signals();  // Every long loop that makes records or generators comes through here.
  return {nb::module_::import_(module).attr(name)};
}

bool is_instance(nb::handle value, const char* module, const char* type) {
  return nb::cast<bool>(imported("builtins", "isinstance")(value, imported(module, type).object));
}

void warn(std::string_view message) {
  imported("warnings", "warn")(to_python(message), nb::handle(PyExc_RuntimeWarning));
}

bool is_integer(nb::handle value) {
  return PyLong_Check(value.ptr()) || is_instance(value, "numbers", "Integral");
}

nb::int_ to_index(nb::handle value, std::string_view name) {
  if (!PyIndex_Check(value.ptr())) refuse_type(name, "an integer", value);
  return nb::borrow<nb::int_>(checked(PyNumber_Index(value.ptr())));
}

std::string to_hex(nb::handle value, std::string_view name) {
  return nb::cast<std::string>(checked(PyNumber_ToBase(to_index(value, name).ptr(), 16)));
}

AnyInteger to_any_integer(nb::handle value, std::string_view name) {
  const nb::int_ number = to_index(value, name);
  std::int64_t high = 0;
  if (nb::try_cast(number, high)) return high;
  // Half of the type's range, so that callers can add to it.
  std::int32_t top = 0;
  if (!nb::try_cast(number >> nb::int_(94), top)) {
    refuse(std::string(name) + " is out of range: it has " +
           nb::str(number.attr("bit_length")()).c_str() + " bits");
  }
  high = nb::cast<std::int64_t>(number >> nb::int_(64));
  return AnyInteger::Value{high} * (AnyInteger::Value{1} << 64) +
         PyLong_AsUnsignedLongLongMask(number.ptr());
}

AnyInteger to_any_integer(nb::handle value, std::string_view name, AnyInteger low,
                          AnyInteger high) {
  const AnyInteger number = to_any_integer(value, name);
  if (number.value < low.value || number.value > high.value) {
    refuse(std::string(name) + " must be from " + spell(low) + " to " + spell(high) + ", not " +
           nb::str(value).c_str());
  }
  return number;
}

nb::str to_python(std::string_view text) {
  return nb::borrow<nb::str>(checked(
      PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "surrogateescape")));
}

std::string to_text(nb::handle value, std::string_view name) {
  if (!nb::isinstance<nb::str>(value)) refuse_type(name, "a string", value);
  const nb::object encoded = value.attr("encode")("utf-8", "surrogateescape");
  return std::string(view_of(nb::borrow<nb::bytes>(encoded)));
}

std::string to_path(nb::handle path) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(path.ptr(), static_cast<void*>(&encoded)) == 0)
    throw nb::python_error();
  return std::string(view_of(nb::steal<nb::bytes>(encoded)));
}

nb::bytes to_python_bytes(nb::handle data) {
  if (PyObject_CheckBuffer(data.ptr()) == 0) refuse_type("data", "bytes", data);
  return nb::bytes(data);
}

AnySnapshot to_any_snapshot(nb::handle source) {
  if (nb::isinstance<Snapshot>(source)) return nb::cast<const Snapshot&>(source);
  if (nb::isinstance<State>(source)) return Snapshot{nb::cast<const State&>(source)};
  if (nb::isinstance<Snapshot64>(source)) return nb::cast<const Snapshot64&>(source);
  return to_any_snapshot(imported("twistate._peers", "snapshot")(source));
}

Snapshot to_snapshot(nb::handle source) {
  return snapshot_as<Snapshot>(source,
                               "the state is of mt19937_64, and Engine, the dialects, crops and "
                               "batches are for mt19937 only; use Engine64");
}

State to_state(nb::handle source) {
  const Snapshot snapshot = to_snapshot(source);
  if (snapshot != Snapshot{snapshot.state}) {
    throw Error(ErrorCode::would_lose_data,
                "the snapshot has a spare normal or R's old sample kind, and only its words would "
                "be kept; pass its .state to take the words alone");
  }
  return snapshot.state;
}

State64 to_state64(nb::handle source) {
  return snapshot_as<Snapshot64>(
             source, "the state is of mt19937, and Engine64 is for mt19937_64 only; use Engine")
      .state;
}

nb::object to_object(const AnySnapshot& snapshot) {
  return std::visit([](const auto& held) { return nb::cast(held, nb::rv_policy::copy); }, snapshot);
}

}  // namespace twistate::binding
