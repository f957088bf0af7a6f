// What each KIND of draw calls in each dialect.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "arguments.h"
#include "twistate/snapshot.h"
#include "twistate/threads.h"

namespace twistate::cli {

template <class Value>
using Fill = std::function<void(std::span<Value>)>;

using AnyFill = std::variant<Fill<std::uint8_t>, Fill<std::uint32_t>, Fill<std::int64_t>,
                             Fill<std::uint64_t>, Fill<float>, Fill<double>>;

struct Request {
  const Arguments& arguments;
  std::string kind;
  bool float32;
  Threads threads;
};

struct Sampler {
  // Calls of 16 values or more, all but the last a multiple of 16, must equal one call of them all,
  // unless the KIND is drawn whole.
  AnyFill fill;
  std::function<Snapshot()> snapshot;
  bool uses_threads;
};

// Throws if the stream's dialect lacks the KIND or the dtype. The library checks the parameters
// when the sampler first fills.
Sampler make_sampler(const Snapshot& start, const Request& request);

}  // namespace twistate::cli
