// The check of an array that holds a parameter for each element of a fill.
#pragma once

#include <cstdint>
#include <span>
#include <type_traits>

#include "base/fail.h"
#include "twistate/detail/overlap.h"

namespace twistate {

// Whether it is certain, at a glance, that `out` and `in` are as long and do not overlap in part.
template <class Value, class T>
bool are_matched(std::span<Value> out, std::span<const T> in) {
  const auto written = reinterpret_cast<std::uintptr_t>(out.data());
  const auto read = reinterpret_cast<std::uintptr_t>(in.data());
  return in.size() == out.size() &&
         ((written - read >= in.size_bytes() && read - written >= out.size_bytes()) ||
          (written == read && std::is_same_v<Value, T>));
}

template <class Value, class T>
void require_one_each(const char* call, std::span<Value> out, const char* name,
                      std::span<const T> parameters) {
  require(parameters.size() == out.size(), call, ": '", name, "' has ", parameters.size(),
          " elements, but 'out' has ", out.size());
  detail::require_apart(call, out, name, parameters, std::is_same_v<Value, T>);
}

}  // namespace twistate
