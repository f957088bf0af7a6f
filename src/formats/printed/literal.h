// The syntax of JSON and of Python's repr, read into plain values.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/tree/value.h"

namespace twistate::python {

// Sees each finished dictionary with the keys that lead to it, of which the first is the index of
// the outermost value. Returns true to drop it.
using DictFilter = std::function<bool(const Dict&, std::span<const std::string> keys)>;

// Reads from the bracket at `start` to the end of `text`, and appends each value found there to
// `values`. Calls such as array(...) and np.float64(...) stand for their first argument.
void read_literals(std::string_view text, std::size_t start, Heap& heap, const DictFilter& filter,
                   std::vector<Value>& values);

}  // namespace twistate::python
