// What other parts of the binding need of binary checkpoints.
#pragma once

#include <vector>

#include "arrays.h"
#include "twistate/binary_checkpoint.h"

namespace twistate::binding {

// Its saves are for without_gil. It and any copy of `writer` are destroyed with the GIL held.
struct Writer {
  Writer() = default;
  Writer(const Writer&) = delete;

  CheckpointWriter writer;
  std::vector<Array> arrays;  // which it reads
};

nb::object array_record(const ArrayInfo& array);
AnySnapshot any_stream(const CheckpointReader& reader, std::string_view name);

}  // namespace twistate::binding
