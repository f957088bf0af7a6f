// The search for generator states in a tree of values.
#pragma once

#include "formats/findings.h"
#include "formats/tree/value.h"

namespace twistate::tree {

// Everything that can be reached from `root`, named by its key path. `expected` says that `root` is
// all that its file holds. `format` is left for the caller to set. A damaged state throws an Error
// that names the path, the field and the cause.
Findings find_states(const Heap& heap, const Value& root, bool expected, Budget& budget);

// Whether it could, without looking into it.
bool may_hold_state(const Value& value);

}  // namespace twistate::tree
