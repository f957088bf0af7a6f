// Not for use outside twistate: the check that a call's output will not overwrite its input.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/detail/overlap.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <functional>
#include <iterator>
#include <string>

#include "twistate/error.h"

namespace twistate::detail {

template <class Range>
constexpr bool is_contiguous = requires(const Range& range) {
  { std::begin(range) } -> std::contiguous_iterator;
  std::data(range) + std::size(range);
};

// Only contiguous ranges can be checked. `may_be_same` allows the very same bytes.
template <class Out, class In>
void require_apart(const char* call, const Out& out, const char* name, const In& in,
                   bool may_be_same = false) {
  if constexpr (is_contiguous<Out> && is_contiguous<In>) {
    const void* const written[] = {std::data(out), std::data(out) + std::size(out)};
    const void* const read[] = {std::data(in), std::data(in) + std::size(in)};
    const std::less<const void*> before;
    if (std::size(out) == 0 || !before(written[0], read[1]) || !before(read[0], written[1])) return;
    if (may_be_same && written[0] == read[0] && written[1] == read[1]) return;
    throw Error(ErrorCode::invalid_argument,
                std::string(call) + ": '" + name + "' and 'out' overlap" +
                    (may_be_same ? " without being the same array" : ""));
  }
}

}  // namespace twistate::detail

#endif
