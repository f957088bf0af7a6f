// Tells which of R's numeric vectors are seeds.
#pragma once

#include "formats/r/graph.h"
#include "formats/r/scanner.h"

namespace twistate::rds {

// What shows a vector to be a seed, besides its numbers. A bad one is then damage to the file.
enum class Evidence { none, is_whole_file, is_named_so };

// Reads or passes over `length` integers or doubles. Gives a seed, a matrix of seeds, or nothing.
Node read_numbers(Scanner& scanner, Graph& graph, std::uint64_t length, bool are_doubles,
                  Evidence evidence);

}  // namespace twistate::rds
