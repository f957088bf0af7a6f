// The pickle machine, protocols 0 to 5. It imports nothing and calls nothing.
#pragma once

#include "formats/io/cursor.h"
#include "formats/pickle/rebuilder.h"

namespace twistate::tree {

// Reads one pickle and leaves `cursor` just after it.
Value unpickle(Cursor& cursor, Rebuilder& rebuilder);

}  // namespace twistate::tree
