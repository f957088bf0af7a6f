// What every save shares.
#pragma once

#include <functional>
#include <string>

#include "formats/replacing.h"
#include "twistate/formats.h"

namespace twistate {

// Saves atomically what `produce` gives its sink. The file is opened at the first piece, so a
// refusal touches nothing. Only `options.allow_loss` matters here.
void save_pieces(const std::string& path, const SaveOptions& options,
                 const std::function<void(const ByteSink&)>& produce,
                 Replacement replacement = Replacement::states);

}  // namespace twistate
