// Python pickles and torch.save files, read as plain data: nothing in them is executed.
#pragma once

#include <string>

#include "twistate/snapshot.h"

namespace twistate {

// Without libzip, these give Error (unsupported), as does reading a ZIP file.

// One ByteTensor, as write_pytorch gives it.
std::string write_torch_save(const Snapshot& snapshot);

// A dictionary nested by key path, which default torch.load accepts. NumPy's and CPython's streams
// take the form of their set_state, and all others PyTorch's. Spare normals are always kept; R's
// sample kind is dropped.
std::string write_torch_save(const Streams& streams);

}  // namespace twistate
