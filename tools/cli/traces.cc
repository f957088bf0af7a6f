#include "traces.h"

#include <algorithm>
#include <charconv>
#include <optional>
#include <utility>

#include "base/fail.h"
#include "base/names.h"
#include "file_head.h"
#include "output.h"

namespace twistate::cli {
namespace {

constexpr std::string_view magic = "twistate-trace ";

std::string_view without_bom(std::string_view text) {
  return text.substr(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

std::optional<std::uint64_t> number_of(std::string_view text, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Takes the first field off `rest`.
std::string_view next_field(std::string_view& rest) {
  const std::string_view field = rest.substr(0, rest.find('\t'));
  rest.remove_prefix(std::min(rest.size(), field.size() + 1));
  return field;
}

class Reader {
 public:
  void read(std::string_view rest, std::size_t line) {
    const auto demand = [&](bool holds, const char* field, std::string_view text, const char* why) {
      if (holds) return;
      fail(ErrorCode::invalid_format, "line ", line, ": ", field, " ", quote(text, 40), " ", why);
    };
    demand(!trace.is_complete, "the record", rest, "follows the end");
    trace.is_complete = rest == "end";
    if (trace.is_complete) return;

    const std::string_view stream = next_field(rest), words = next_field(rest);
    const std::string_view position = next_field(rest);
    demand(stream == "cpython" || stream == "numpy" || stream == "pytorch", "the stream", stream,
           "is not cpython, numpy or pytorch; fields are separated by tabs");
    const std::uint64_t count = number_of(words, 10).value_or(0);
    demand(count != 0 || words == "set" || words == "start", "the words", words,
           "are not a count, 'set' or 'start'");
    const auto fingerprint = number_of(position, 16);
    demand(fingerprint && position.size() == 16, "the fingerprint", position,
           "is not 16 hex digits");
    std::vector<TraceRecord>& records = trace.streams[std::string(stream)];
    demand(records.empty() == (words == "start"), "the stream", stream,
           records.empty() ? "has not started" : "has started already");
    const std::size_t site = records.empty() ? 0 : site_of(rest);
    demand(records.empty() || !trace.sites[site].place.empty(), "the call", rest, "has no place");
    records.push_back({fingerprint.value_or(0), count, line, site});
  }

  Trace trace;

 private:
  std::size_t site_of(std::string_view rest) {
    if (const auto known = sites_.find(rest); known != sites_.end()) return known->second;
    sites_.emplace(rest, trace.sites.size());
    const auto next = [&] { return printable(next_field(rest)); };
    trace.sites.push_back({next(), next(), next(), next(), next(), next()});
    return trace.sites.size() - 1;
  }

  std::map<std::string, std::size_t, std::less<>> sites_;
};

}  // namespace

bool starts_as_trace(std::string_view head) { return without_bom(head).starts_with(magic); }

bool is_trace(const std::string& path) {
  return path != standard_stream && starts_as_trace(file_head(path, 32));
}

Trace read_trace(std::istream& in) {
  Reader reader;
  std::string text;
  for (std::size_t line = 1; std::getline(in, text); ++line) {
    text.erase(text.find_last_not_of(" \t\r") + 1);
    if (line == 1) {
      if (!starts_as_trace(text)) fail(ErrorCode::invalid_format, "it is not a trace");
      const std::string_view version = without_bom(text).substr(magic.size());
      if (version == "1") continue;
      if (version.starts_with("1\r"))
        fail(ErrorCode::invalid_format, "its lines end in CR alone; they must end in LF or CR LF");
      fail(ErrorCode::unsupported, "line 1: this release reads traces of version 1, not ",
           quote(version, 40));
    }
    const bool is_torn = in.eof() && text != "end" && !reader.trace.is_complete;
    if (!text.empty() && !is_torn) reader.read(text, line);
  }
  if (in.bad()) fail(ErrorCode::io, "it cannot be read");
  return std::move(reader.trace);
}

}  // namespace twistate::cli
