// What diff and audit make of a binary checkpoint's arrays, but for those whose streams are listed.
#pragma once

#include "twistate/compare.h"

namespace twistate {

void diff_arrays(Diff& result, const StoredArrays& a, const StoredArrays& b);

// Bookmarks collide if they have one seed and one id.
void audit_arrays(Audit& result, const StoredArrays& arrays);

}  // namespace twistate
