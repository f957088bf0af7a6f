// The files of Python's twistate.trace, and where two of them part.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace twistate::cli {

// Whether a file that begins so is a trace, of any version.
bool starts_as_trace(std::string_view head);
bool is_trace(const std::string& path);

// Where a call was made. The texts are printable, and those of places are "file.py:LINE".
struct Site {
  std::string call, place, function, mark;
  std::string package, inner;  // places further in, or empty

  // Equal for one line of code, wherever its file lies.
  [[nodiscard]] std::string identity() const { return mark + package; }
};

struct TraceRecord {
  std::uint64_t position;  // the fingerprint afterwards
  std::uint64_t words;     // 0 if the state was set
  std::size_t line;        // of the trace
  std::size_t site;
};

struct Trace {
  // Each begins with a record of where it started, whose site is empty.
  std::map<std::string, std::vector<TraceRecord>> streams;
  std::vector<Site> sites{Site{}};
  bool is_complete = false;
};

// Throws Error, naming the line and the field. An unfinished last line is left out.
Trace read_trace(std::istream& in);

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
