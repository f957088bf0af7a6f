// Reading bytes of any format, for the layer that opens files and for values inside a file.
#pragma once

#include <string_view>

#include "formats/table.h"

namespace twistate {

struct Detected {
  Format format = Format::json;
  Fit fit = Fit::none;
};

Detected detect(Input& input);

// What the first bytes show a file to be that has no reader, as a clause; empty if they don't.
std::string_view foreign_container(std::string_view head);

// Looks inside gzip and the like, whatever format is declared.
Findings read_findings(Input& input);

// Whether they are sure to reach the caller.
enum class Warnings { heard, unheard };

Contents decode(const ByteSource& source, const LoadOptions& options,
                Warnings warnings = Warnings::heard);

}  // namespace twistate
