// Draws values a chunk at a time, and writes them as text, raw bytes or a NumPy file.
#pragma once

#include <cstdint>

#include "draw/sampler.h"
#include "output.h"

namespace twistate::cli {

enum class ValueFormat { text, raw, npy };

struct Delivery {
  std::uint64_t count;  // of values, or of rows
  ValueFormat format;
  unsigned threads;  // at least 1
  bool drawn_whole;
};

// Writes nothing if the sampler refuses its parameters.
void write_values(const Sampler& sampler, const Delivery& delivery, Output& output);

}  // namespace twistate::cli
