// What every save shares.
#pragma once

#include <functional>
#include <string>

#include "twistate/formats.h"

namespace twistate {

// Saves atomically what `produce` gives its sink. The file is opened at the first piece, so a
// refusal touches nothing.
void save_pieces(const std::string& path, const std::function<void(const ByteSink&)>& produce);

}  // namespace twistate
