// The forms that NumPy, CPython and PyTorch give one generator state.
#pragma once

#include <memory>
#include <string>

#include "formats/tree/value.h"
#include "twistate/snapshot.h"

namespace twistate::python {

// What one value turned out to be.
struct Finding {
  enum class Kind { nothing, stream, unsupported, doubtful };
  Kind kind = Kind::nothing;
  std::unique_ptr<Snapshot> snapshot{};  // of a stream
  std::string reason{};                  // of the other two: a clause that starts "it"
};

// Looks at `value` itself, not at what it contains. Throws if it is a damaged state. `expected`
// says that its name suggests a state, so that a mere resemblance counts as damage too.
Finding recognise(const Value& value, bool expected);

// The same for one row of an array.
Finding recognise_row(const Array& row, bool expected);

// False if rows of this length are not worth reading.
bool may_be_state_length(std::uint64_t length);

}  // namespace twistate::python
