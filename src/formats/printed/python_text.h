// Python values as JSON or as print() shows them. One reader takes both, since json.dumps writes
// NaN, which no JSON parser accepts, and the two differ in little else.
#pragma once

#include <string>
#include <string_view>

#include "twistate/formats.h"

namespace twistate {

// Whether `text` holds nested values, rather than a flat list of numbers.
bool looks_like_python_text(std::string_view text);

// The states of NumPy, CPython and PyTorch, and twistate's own objects, named by key path.
// The result may have no streams.
Contents read_python_text(std::string_view text);

// JSON for RandomState.set_state and MT19937.state.
std::string write_numpy(const Snapshot& snapshot);
// JSON for random.setstate, once its lists are made tuples.
std::string write_cpython(const Snapshot& snapshot);

}  // namespace twistate
