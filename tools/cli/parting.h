// Where two traces part.
#pragma once

#include <optional>

#include "traces.h"

namespace twistate::cli {

// How one stream of two traces compares. Pairs are A's, then B's.
struct Parting {
  enum class Cause { none, extra_call, other_call, other_line, other_start, cut_short };

  Cause cause = Cause::none;
  std::size_t side = 1;  // that has the call to look at
  std::optional<TraceRecord> calls[2];
  std::size_t agreed = 0;  // calls
  // The last records from which the two were compared, after calls that a restore made void.
  std::optional<TraceRecord> joined[2];

  // The draws that `side` alone makes here, after which both make calls from the same lines.
  struct Extra {
    std::size_t calls;
    std::uint64_t words;
    std::size_t lined_up;  // calls
  };
  std::optional<Extra> extra;

  // The last calls of two complete traces, where they agree in lines, words and positions.
  struct Ending {
    std::size_t calls;
    TraceRecord first[2];
    std::size_t between[2];  // calls since the parting
  };
  std::optional<Ending> ending;
};

Parting find_parting(const Trace& a, const Trace& b, const std::string& stream);

}  // namespace twistate::cli
