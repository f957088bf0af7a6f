// A BatchPosition as the dictionary that is its JSON form.
#pragma once

#include "arguments.h"
#include "twistate/batches.h"

namespace twistate::binding {

nb::object to_python(const BatchPosition& position);
BatchPosition to_position(nb::handle position);

}  // namespace twistate::binding
