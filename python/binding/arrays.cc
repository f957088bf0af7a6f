#include "arrays.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>

namespace twistate::binding {
namespace {

constexpr Dtype bfloat16 = dtype_of<pytorch::BFloat16>;

std::string name_of(Dtype dtype) {
  if (dtype.kind == 'b') return "bool";
  if (dtype == bfloat16) return "bfloat16";
  const char* kind = dtype.kind == 'f' ? "float" : dtype.kind == 'i' ? "int" : "uint";
  return kind + std::to_string(8 * dtype.bytes);
}

bool contains(Dtypes allowed, Dtype dtype) {
  return std::find(allowed.begin(), allowed.end(), dtype) != allowed.end();
}

[[noreturn]] void refuse_dtype(std::string_view subject, Dtypes allowed, nb::handle found) {
  std::string message = std::string(subject) + " must be ";
  for (const Dtype& dtype : allowed) {
    if (&dtype != allowed.begin()) message += &dtype + 1 == allowed.end() ? " or " : ", ";
    message += name_of(dtype);
  }
  if (allowed.size() == 0) message += "bool, an integer or a float of up to 8 bytes";
  throw nb::type_error((message + ", not " + nb::str(found).c_str()).c_str());
}

// The kind of a buffer's elements, or 0 unless they are plain numbers in this machine's byte order.
char kind_of(std::string_view format) {
  constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';
  if (format.starts_with('@') || format.starts_with('=') || format.starts_with(native_order)) {
    format.remove_prefix(1);
  }
  if (format.size() != 1) return 0;
  const auto is_one_of = [&](const char* codes) {
    return std::strchr(codes, format[0]) != nullptr;
  };
  if (is_one_of("?")) return 'b';
  if (is_one_of("efd")) return 'f';
  if (is_one_of("bhilqn")) return 'i';
  return is_one_of("BHILQN") ? 'u' : 0;
}

bool is_ndarray(nb::handle value) { return is_instance(value, "numpy", "ndarray"); }

bool is_torch_dtype(nb::handle value) {
  return std::string_view(Py_TYPE(value.ptr())->tp_name) == "torch.dtype";
}

// torch.float32 as "float32". Other values stay as they are.
nb::object without_torch(nb::handle dtype) {
  return is_torch_dtype(dtype) ? nb::str(dtype).attr("removeprefix")("torch.") : nb::borrow(dtype);
}

bool is_bfloat16(nb::handle dtype) {
  const nb::object name = without_torch(dtype);
  return nb::isinstance<nb::str>(name) && name.equal(nb::str("bfloat16"));
}

// Tensor is a class written in Python, which spares lists and arrays the call.
bool is_tensor(nb::handle value) {
  return PyType_HasFeature(Py_TYPE(value.ptr()), Py_TPFLAGS_HEAPTYPE) != 0 &&
         nb::cast<bool>(imported("twistate._peers", "is_tensor")(value));
}

// A tensor has no buffer of its own, but lends its memory to an array. That of bfloat16 has int16.
nb::object with_buffer(nb::handle array, std::string_view name) {
  if (PyObject_CheckBuffer(array.ptr())) return nb::borrow(array);
  if (!is_tensor(array)) refuse_type(name, "an array", array);
  nb::object tensor = Callable{array.attr("detach")}();
  if (is_bfloat16(tensor.attr("dtype"))) {
    tensor = Callable{tensor.attr("view")}(imported("torch", "int16").object);
  }
  return Callable{tensor.attr("numpy")}();
}

// A tensor if the dtype is PyTorch's alone, and otherwise an array.
Array new_output(const Request& request, Dtype dtype) {
  if (dtype != bfloat16 && !is_torch_dtype(request.dtype)) return Array::empty(request.size, dtype);
  const nb::object tensor =
      imported("twistate._peers", "empty_tensor")(request.size, name_of(dtype));
  return Array::borrow(tensor, "out", {dtype}, false);
}

}  // namespace

Dtype to_dtype(nb::handle dtype, Dtypes allowed) {
  if (is_bfloat16(dtype)) {
    if (!contains(allowed, bfloat16)) refuse_dtype("dtype", allowed, dtype);
    return bfloat16;
  }
  const nb::object found = imported("numpy", "dtype")(without_torch(dtype));
  const Dtype result{nb::cast<char>(found.attr("kind")),
                     nb::cast<std::size_t>(found.attr("itemsize"))};
  if (!contains(allowed, result) || !nb::cast<bool>(found.attr("isnative"))) {
    refuse_dtype("dtype", allowed, found);
  }
  return result;
}

void Array::Release::operator()(Py_buffer* view) const {
  PyBuffer_Release(view);
  delete view;
}

Array Array::borrow(nb::handle array, std::string_view name, Dtypes allowed, bool writable) {
  const nb::object owner = with_buffer(array, name);
  const bool has_bfloat16 = !owner.is(array) && is_bfloat16(array.attr("dtype"));
  const auto refuse_its_dtype = [&] {
    const nb::object found = has_bfloat16
                                 ? nb::object(nb::str("bfloat16"))
                                 : nb::object(imported("numpy", "asarray")(owner).attr("dtype"));
    refuse_dtype("the dtype of " + std::string(name), allowed, found);
  };
  Array result;
  result.object_ = nb::borrow(array);
  result.view_.reset(new Py_buffer{});
  Py_buffer& view = *result.view_;
  if (PyObject_GetBuffer(owner.ptr(), &view, PyBUF_RECORDS_RO) != 0) {
    if (PyErr_ExceptionMatches(PyExc_ValueError) == 0) throw nb::python_error();
    PyErr_Clear();  // NumPy has no buffer format for dates
    refuse_its_dtype();
  }
  const Dtype dtype{has_bfloat16 ? bfloat16.kind : kind_of(view.format),
                    static_cast<std::size_t>(view.itemsize)};
  if (allowed.size() == 0 ? dtype.kind == 0 || has_bfloat16 : !contains(allowed, dtype))
    refuse_its_dtype();
  result.dtype_ = dtype;

  if (writable && view.readonly != 0) refuse(std::string(name) + " is read-only");
  if (PyBuffer_IsContiguous(&view, 'C') == 0) refuse(std::string(name) + " is not C-contiguous");
  if (view.len != 0 && reinterpret_cast<std::uintptr_t>(view.buf) % dtype.bytes != 0) {
    refuse(std::string(name) + " is not aligned to the size of its elements");
  }
  if (writable && !owner.is(array)) imported("twistate._peers", "mark_written")(array);
  return result;
}

Array Array::read(nb::handle values, std::string_view name, Dtypes allowed) {
  const nb::object dtype = allowed.size() == 1 ? nb::cast(name_of(*allowed.begin())) : nb::none();
  nb::object source = nb::borrow(values);
  if (is_tensor(values)) {
    // NumPy takes neither bfloat16 nor a tensor that requires grad.
    if (is_bfloat16(values.attr("dtype"))) {
      refuse_dtype("the dtype of " + std::string(name), allowed, nb::str("bfloat16"));
    }
    source = with_buffer(values, name);
  }
  return borrow(imported("numpy", "require")(source, dtype, "CAE"), name, allowed, false);
}

Array Array::empty(nb::handle shape, Dtype dtype) {
  return borrow(imported("numpy", "empty")(shape, name_of(dtype)), "out", {dtype}, true);
}

nb::tuple Array::shape_tuple() const {
  nb::list sides;
  for (const Py_ssize_t side : shape()) sides.append(side);
  return nb::tuple(sides);
}

Doubles::Doubles(nb::handle values, std::string_view name) {
  if (values.is_none()) return;
  array_ = Array::read(values, name, {dtype_of<double>});
  if (array_->shape().size() != 1) refuse(std::string(name) + " must have one dimension");
}

Output::Output(const Request& request, Dtypes allowed)
    : dtype_(request.dtype.is_none() ? *allowed.begin() : to_dtype(request.dtype, allowed)) {
  if (request.out.is_none()) {
    if (!request.size.is_none()) array_ = new_output(request, dtype_);
    return;
  }
  if (!request.size.is_none()) refuse("give a size or out, not both");
  array_ = request.dtype.is_none() ? Array::borrow(request.out, "out", allowed, true)
                                   : Array::borrow(request.out, "out", {dtype_}, true);
  dtype_ = array_->dtype();
}

template <class T>
nb::object Output::scalar() const {
  T value;
  std::memcpy(&value, scalar_, sizeof value);
  if constexpr (twistate::detail::HalfDtype<T>) {
    return nb::cast(static_cast<float>(value));
  } else {
    return nb::cast(value);
  }
}

nb::object Output::result() const {
  if (array_) return array_->object();
  if (dtype_.kind == 'b') return scalar<bool>();
  if (dtype_ == dtype_of<pytorch::Half>) return scalar<pytorch::Half>();
  if (dtype_ == bfloat16) return scalar<pytorch::BFloat16>();
  if (dtype_.kind == 'f') return dtype_.bytes == 4 ? scalar<float>() : scalar<double>();
  const bool is_signed = dtype_.kind == 'i';
  switch (dtype_.bytes) {
    case 1:
      return is_signed ? scalar<std::int8_t>() : scalar<std::uint8_t>();
    case 2:
      return is_signed ? scalar<std::int16_t>() : scalar<std::uint16_t>();
    case 4:
      return is_signed ? scalar<std::int32_t>() : scalar<std::uint32_t>();
    default:
      return is_signed ? scalar<std::int64_t>() : scalar<std::uint64_t>();
  }
}

std::vector<std::int64_t> positions_in(nb::handle items) {
  if (is_ndarray(items)) {
    if (!nb::cast<bool>(items.attr("flags").attr("writeable"))) refuse("the array is read-only");
  } else if (!is_instance(items, "collections.abc", "MutableSequence")) {
    refuse_type("the items", "an array or a mutable sequence", items);
  }
  std::vector<std::int64_t> positions(nb::len(items));
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

void reorder(nb::handle items, std::span<const std::int64_t> order) {
  if (is_ndarray(items)) {
    const Array rows = Array::empty(nb::int_(order.size()), dtype_of<std::int64_t>);
    std::copy(order.begin(), order.end(), rows.span<std::int64_t>().begin());
    items[nb::ellipsis()] = imported("twistate._peers", "take_rows")(items, rows.object());
    return;
  }
  // Stopping while the items are being put back would lose some, so they are gathered first.
  const nb::object before = imported("builtins", "tuple")(items);
  nb::list after;
  for (const std::int64_t position : order) {
    check_signals();
    after.append(nb::object(before[nb::int_(position)]));
  }
  if (PyList_CheckExact(items.ptr())) {
    if (PyList_SetSlice(items.ptr(), 0, PY_SSIZE_T_MAX, after.ptr()) != 0) throw nb::python_error();
    return;
  }
  for (std::size_t i = 0; i < order.size(); ++i) items[nb::int_(i)] = nb::object(after[i]);
}

}  // namespace twistate::binding
