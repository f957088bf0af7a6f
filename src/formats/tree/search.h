// The search for generator states among Python values.
#pragma once

#include "formats/tree/value.h"
#include "twistate/formats.h"

namespace twistate::python {

// Every state that can be reached from `root`, named by its key path:
//   NumPy    ('MT19937', key, pos[, has_gauss, gauss]), {'bit_generator': ..., 'state': ...},
//            {'key': ..., 'pos': ...} and pickled generators
//   CPython  (3, (624 words, pos), gauss) and pickled random.Random
//   PyTorch  5056 bytes as a tensor, array, list or bytes, and pickled torch.Generator
// A state at the root sets `lone_state`. `format` is left for the caller to set, and the result may
// have no streams. A damaged state throws an Error that names the path, the field and the cause.
// `input_bytes` bounds the streams that shared references can multiply one state into.
Contents find_states(const Heap& heap, const Value& root, std::uint64_t input_bytes = UINT64_MAX);

}  // namespace twistate::python
