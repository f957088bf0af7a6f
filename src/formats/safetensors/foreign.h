// Other programs' safetensors files, which may hold states among their weights.
#pragma once

#include "formats/findings.h"
#include "formats/io/budget.h"
#include "formats/safetensors/container.h"

namespace twistate::safetensors {

// Reads only those tensors whose shape or name could be a state's, and the metadata.
Findings read_foreign(const ByteSource& file, const Header& header, Budget& budget);

}  // namespace twistate::safetensors
