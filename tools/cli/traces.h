// The files of Python's twistate.trace.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <map>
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

}  // namespace twistate::cli
