// What each KIND of draw calls in each dialect.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <variant>

#include "arguments.h"
#include "draw/kinds.h"
#include "streams.h"
#include "twistate/pytorch_dtypes.h"
#include "twistate/threads.h"

namespace twistate::cli {

template <class Value>
using Fill = std::function<void(std::span<Value>)>;

template <template <class> class Of>
using ForAnyValue =
    std::variant<Of<std::uint8_t>, Of<std::uint32_t>, Of<std::int64_t>, Of<std::uint64_t>,
                 Of<float>, Of<double>, Of<pytorch::Half>, Of<pytorch::BFloat16>>;

struct Request {
  const Arguments& arguments;
  const Kind& kind;
  bool float32;
  Threads threads;
};

struct Sampler {
  // Calls of 16 values or more, all but the last a multiple of 16, must equal one call of them all,
  // unless the KIND is drawn whole.
  ForAnyValue<Fill> fill;
  std::function<AnySnapshot()> snapshot;
  bool uses_threads;
  std::optional<std::uint64_t> row_length;  // if it draws rows; a fill takes whole ones
};

// Throws if the stream's dialect lacks the KIND or the dtype. The library checks the parameters
// when the sampler first fills.
Sampler make_sampler(const AnySnapshot& start, const Request& request);

}  // namespace twistate::cli
