// Python pickles and torch.save files, read as plain data: nothing in them is executed.
#pragma once

#include <string>
#include <string_view>

#include "formats/io/source.h"
#include "twistate/formats.h"

namespace twistate {

// `head` is at least the first 16 bytes, if there are that many. The legacy torch.save format
// looks like a pickle, and either reader takes it.
bool looks_like_zip(std::string_view head);
bool looks_like_pickle(std::string_view head);

// Both read only the parts that may hold a state, set `format`, and may return no streams.
// Without libzip, ZIP files give Error (unsupported), for reading and for writing.
Contents read_torch_save(const ByteSource& source);
Contents read_pickle(const ByteSource& source);

// One ByteTensor, as write_pytorch gives it.
std::string write_torch_save(const Snapshot& snapshot);

// A dictionary nested by key path, which default torch.load accepts. NumPy's and CPython's streams
// take the form of their set_state, and all others PyTorch's. Spare normals are always kept; R's
// sample kind is dropped.
std::string write_torch_save(const Streams& streams);

}  // namespace twistate
