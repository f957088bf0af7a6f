// Files that are a flat list of named arrays, into which a state with several fields was spread.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "formats/tree/value.h"

namespace twistate::tree {

using NamedArrays = std::vector<std::pair<std::string, Value>>;

// One of a single element gets one dimension, whatever its shape.
Value make_array(Heap& heap, SharedSource bytes, ElementType type, const Shape& shape,
                 bool is_column_major = false);

// Appends to a Sequence, or inserts into a Dict under `key`. An array of one element becomes that
// number, since these files have no other way to hold one.
void add_array(Heap& heap, const Value& container, const Value& value, std::string key = {});

// Gathers "rng_key", "rng_pos" and so on under "rng", and np.savez(file, *state) under "".
Value dict_of(Heap& heap, NamedArrays arrays);

}  // namespace twistate::tree
