// The bytes of torch.get_rng_state(): PyTorch's CPUGeneratorImplState on a little-endian machine.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "twistate/snapshot.h"

namespace twistate {

inline constexpr std::size_t pytorch_state_bytes = 5056;
inline constexpr std::size_t old_pytorch_state_bytes = 5048;

// CUDA, XPU (seed and offset) and MPS keep a Philox counter in this many bytes.
constexpr bool is_gpu_state_size(std::size_t bytes) {
  return bytes == 16 || bytes == 816 || bytes == 36 || bytes == 44;
}

// Whether the fields before the words are those of a seeded generator.
bool has_pytorch_header(std::string_view bytes);

// A valid snapshot in the pytorch dialect, or an Error that names the field. The size of a GPU
// state, or of the old layout, gives Error (unsupported).
Snapshot read_pytorch(std::string_view bytes);

// Takes a valid snapshot of any dialect. Writing what read_pytorch gave returns PyTorch's bytes.
std::string write_pytorch(const Snapshot& snapshot);

}  // namespace twistate
