// Files that are a flat list of named arrays, into which a state with several fields was spread.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/tree/value.h"

namespace twistate::tree {

using NamedArrays = std::vector<std::pair<std::string, Value>>;

// An array of one element becomes that number once it is added to a container, since these files
// have no other way to hold one.
Value array_or_number(Heap& heap, SharedSource bytes, ElementType type, const Shape& shape,
                      bool is_column_major = false);

// Appends to a Sequence, or inserts into a Dict under `key`.
void add_array(Heap& heap, const Value& container, const Value& value, std::string key = {});

// Gathers "rng_key", "rng_pos" and so on under "rng", and np.savez(file, *state) under "".
Value dict_of(Heap& heap, NamedArrays arrays);

}  // namespace twistate::tree
