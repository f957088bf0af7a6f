// The state objects of NumPy, `random` and PyTorch in the forms that those libraries give them.
// Any other form, and every error, is left to the library's codecs, by way of _peers.py.
#include <algorithm>

#include "parts.h"
#include "plain.h"
#include "twistate/formats.h"

namespace twistate::binding {
namespace {

using Words = std::span<const std::uint32_t>;
using MaybeSnapshot = std::optional<Snapshot>;

MaybeSnapshot snapshot_at(Words block, std::optional<std::uint32_t> position, Dialect dialect,
                          nb::handle spare) {
  if (block.size() != block_words || !position || *position > block_words) return std::nullopt;
  Snapshot snapshot{.state = {.seed = 0,
                              .left = static_cast<std::int32_t>(block_words + 1 - *position),
                              .seeded = true,
                              .next = *position,
                              .state = {}},
                    .dialect = dialect};
  std::ranges::copy(block, snapshot.state.state.begin());
  if (!spare.is_none()) {
    if (!PyFloat_CheckExact(spare.ptr())) return std::nullopt;
    snapshot.spare_normal = PyFloat_AS_DOUBLE(spare.ptr());
  }
  validate(snapshot);
  return snapshot;
}

// None if it is missing.
PyObject* entry(PyObject* dict, const char* key) {
  PyObject* const value = PyDict_CheckExact(dict) ? PyDict_GetItemString(dict, key) : nullptr;
  return value != nullptr ? value : Py_None;
}

bool names_mt19937(PyObject* name) {
  return PyUnicode_Check(name) && PyUnicode_CompareWithASCIIString(name, "MT19937") == 0;
}

MaybeSnapshot from_numpy(PyObject* key, PyObject* pos, PyObject* has_gauss, PyObject* gauss) {
  const auto spares = has_gauss == nullptr ? 0 : plain::number<std::uint8_t>(has_gauss).value_or(2);
  if (spares > 1 || (spares == 1 && gauss == Py_None)) return std::nullopt;
  return snapshot_at(plain::vector<std::uint32_t>(key).value_or(Words()),
                     plain::number<std::uint32_t>(pos),
                     has_gauss == nullptr ? Dialect::numpy_generator : Dialect::numpy,
                     spares == 1 ? gauss : Py_None);
}

MaybeSnapshot from_dict(PyObject* outer) {
  PyObject* const inner = entry(outer, "state");
  const bool is_legacy = PyDict_GET_SIZE(outer) == 4 && entry(outer, "gauss") != Py_None;
  if (!names_mt19937(entry(outer, "bit_generator")) || !PyDict_CheckExact(inner) ||
      PyDict_GET_SIZE(inner) != 2 || (PyDict_GET_SIZE(outer) != 2 && !is_legacy)) {
    return std::nullopt;
  }
  return from_numpy(entry(inner, "key"), entry(inner, "pos"),
                    is_legacy ? entry(outer, "has_gauss") : nullptr, entry(outer, "gauss"));
}

MaybeSnapshot from_tuple(std::span<PyObject*> items) {
  if (items.size() == 5 && names_mt19937(items[0])) {
    return from_numpy(items[1], items[2], items[3], items[4]);
  }
  if (items.size() != 3 || plain::number<int>(items[0]) != 3) return std::nullopt;
  const auto words = plain::numbers<std::uint32_t>(items[1]);
  if (!words || words->empty()) return std::nullopt;
  return snapshot_at(Words(*words).first(words->size() - 1), words->back(), Dialect::cpython,
                     items[2]);
}

MaybeSnapshot plain_snapshot(nb::handle source) {
  PyObject* const state = source.ptr();
  try {
    if (PyDict_CheckExact(state)) return from_dict(state);
    if (PyTuple_CheckExact(state))
      return from_tuple({PySequence_Fast_ITEMS(state), nb::len(source)});
    const auto bytes = plain::vector<std::uint8_t>(state);
    if (!bytes) return std::nullopt;
    return pick_stream(
        decode({reinterpret_cast<const char*>(bytes->data()), bytes->size()}, {Format::pytorch}));
  } catch (const Error&) {
    return std::nullopt;
  }
}

nb::dict numpy_state(const State& state) {
  const Array key = Array::empty(nb::int_(block_words), dtype_of<std::uint32_t>);
  std::ranges::copy(state.state, key.span<std::uint32_t>().begin());
  nb::dict inner;
  inner["key"] = key.object();
  inner["pos"] = static_cast<int>(block_words) + 1 - state.left;
  return inner;
}

}  // namespace

void bind_peer_states(nb::module_& module) {
  module.def("_plain_snapshot", plain_snapshot, "source"_a.none());
  module.def("_key_and_pos", numpy_state);
}

}  // namespace twistate::binding
