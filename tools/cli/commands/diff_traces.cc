// `twistate diff` of two traces.
#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <tuple>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "parting.h"
#include "state_file.h"

namespace twistate::cli {
namespace {

using Cause = Parting::Cause;

struct TraceFile {
  std::string name;
  Trace trace;
};
using Pair = std::array<TraceFile, 2>;
using Partings = std::vector<std::pair<std::string, Parting>>;

TraceFile load_trace(const std::string& path) {
  std::ifstream in(path, std::ios::binary);
  try {
    if (!in) refuse(std::generic_category().message(errno), ErrorCode::io);
    if (!is_trace(path)) {
      refuse("it is not a trace file, and a trace is compared only with another",
             ErrorCode::invalid_format);
    }
    return {display_name(path), read_trace(in)};
  } catch (const Error& error) {
    refuse(display_name(path) + ": " + error.what(), error.code());
  }
}

std::string call_text(const TraceFile& file, const std::optional<TraceRecord>& record) {
  if (!record) return concat("  ", file.name, ": no more calls\n");
  const Site& site = file.trace.sites[record->site];
  std::string text =
      concat("  ", file.name, ": ", site.place, " in ", site.function, ": ",
             site.call.empty() ? "a call" : site.call,
             record->words ? " draws " + count_of(record->words, "word") : " sets the state", "\n");
  for (const std::string& place : {site.package, site.inner}) {
    if (!place.empty()) text += concat("    through ", place, "\n");
  }
  return text;
}

bool has_place(const Parting& parting) {
  return parting.cause != Cause::cut_short && parting.calls[parting.side];
}

const std::string& place_of(const Parting& parting, const Pair& files) {
  const auto& record = parting.calls[parting.side];
  return files[parting.side].trace.sites[record ? record->site : 0].place;
}

const std::string& place_of_ending(const Parting& parting, const Pair& files) {
  const auto& ending = parting.ending;
  return files[parting.side].trace.sites[ending ? ending->first[parting.side].site : 0].place;
}

std::string lines_text(const TraceRecord& a, const TraceRecord& b, const Pair& files) {
  return concat("line ", a.line, " of ", files[0].name, " and line ", b.line, " of ",
                files[1].name);
}

std::string verdict(const Parting& parting, const Pair& files) {
  std::string at = "the runs part at " + place_of(parting, files);
  switch (parting.cause) {
    case Cause::none:
      return parting.agreed == 0 ? "no calls to compare" : "the calls agree";
    case Cause::extra_call:
      return concat(at, ", where only ", files[parting.side].name, " makes a call");
    case Cause::other_call:
      return at;
    case Cause::other_line:
      return at + ", which draws the same words as another line";
    case Cause::other_start:
      if (!parting.calls[parting.side]) return "no calls, and the runs start from different states";
      return at + ", having started from different states";
    case Cause::cut_short:
      break;
  }
  return concat("the calls agree as far as ", files[1 - parting.side].name, " goes");
}

std::string report_text(const Partings& partings, const Pair& files) {
  std::string text;
  for (const auto& [stream, parting] : partings) {
    text += concat(stream, ": ", verdict(parting, files));
    if (parting.ending)
      text += ", but agree from " + place_of_ending(parting, files) + " to the end";
    text += "\n";
    if (has_place(parting)) {
      text += call_text(files[parting.side], parting.calls[parting.side]);
      text += call_text(files[1 - parting.side], parting.calls[1 - parting.side]);
    }
    if (parting.agreed != 0 || (parting.cause != Cause::none && parting.joined[0])) {
      text += concat("  ", count_of(parting.agreed, "call"), " in common");
      if (const auto& a = parting.joined[0], &b = parting.joined[1]; a && b)
        text += " since the runs met, at " + lines_text(*a, *b, files);
      text += "\n";
    }
    if (const auto& extra = parting.extra) {
      text +=
          concat("  ", count_of(extra->calls, "extra call"), ", ", count_of(extra->words, "word"),
                 " in all; then the runs line up for ", count_of(extra->lined_up, "call"), "\n");
    }
    if (const auto& ending = parting.ending) {
      text += concat("  ", count_of(ending->calls, "call"), " in common from ",
                     lines_text(ending->first[0], ending->first[1], files), ", ",
                     ending->between[0], " and ", ending->between[1], " calls after they parted\n");
    }
  }
  if (std::ranges::any_of(partings, [](const auto& one) { return one.second.ending.has_value(); }))
    text += "Spare normals are not in a trace; compare later checkpoints to check them\n";
  for (const TraceFile& file : files) {
    if (!file.trace.is_complete) text += file.name + " is cut short\n";
  }
  return text;
}

std::string text_or_null(const std::string& text) {
  return text.empty() ? json_null : json_string(text);
}

std::string call_json(const TraceFile& file, const std::optional<TraceRecord>& record) {
  if (!record) return json_null;
  const Site& site = file.trace.sites[record->site];
  std::vector<std::string> through = {site.package, site.inner};
  std::erase(through, "");
  return json_object({{"place", json_string(site.place)},
                      {"function", json_string(site.function)},
                      {"call", text_or_null(site.call)},
                      {"words", record->words ? json_string(concat(record->words)) : json_null},
                      {"through", json_strings(through)},
                      {"trace_line", concat(record->line)}});
}

std::string extra_json(const std::optional<Parting::Extra>& extra) {
  if (!extra) return json_null;
  return json_object({{"calls", concat(extra->calls)},
                      {"words", json_string(concat(extra->words))},
                      {"calls_lined_up", concat(extra->lined_up)}});
}

std::string ending_json(const Parting& parting, const Pair& files) {
  if (!parting.ending) return json_null;
  const auto& [calls, first, between] = *parting.ending;
  return json_object({{"place", json_string(place_of_ending(parting, files))},
                      {"calls_in_common", concat(calls)},
                      {"from", json_array({concat(first[0].line), concat(first[1].line)})},
                      {"calls_between", json_array({concat(between[0]), concat(between[1])})}});
}

std::string report_json(const Partings& partings, const Pair& files, bool is_identical) {
  constexpr std::array causes = {"",           "extra_call",  "other_call",
                                 "other_line", "other_start", "cut_short"};
  JsonMembers streams;
  for (const auto& [stream, parting] : partings) {
    const bool parts = has_place(parting);
    const auto &a = parting.joined[0], &b = parting.joined[1];
    streams.emplace_back(
        stream,
        json_object(
            {{"cause", text_or_null(causes.at(static_cast<std::size_t>(parting.cause)))},
             {"place", parts ? json_string(place_of(parting, files)) : json_null},
             {"side", parts ? json_string(parting.side ? "B" : "A") : json_null},
             {"A", call_json(files[0], parting.calls[0])},
             {"B", call_json(files[1], parting.calls[1])},
             {"calls_in_common", concat(parting.agreed)},
             {"met_at", a && b ? json_array({concat(a->line), concat(b->line)}) : json_null},
             {"extra", extra_json(parting.extra)},
             {"agree_again", ending_json(parting, files)}}));
  }
  std::vector<std::string> cut_short;
  if (!files[0].trace.is_complete) cut_short.emplace_back("A");
  if (!files[1].trace.is_complete) cut_short.emplace_back("B");
  return json_object({{"identical", json_bool(is_identical)},
                      {"cut_short", json_strings(cut_short)},
                      {"streams", json_object(streams, JsonLayout::nested)}},
                     JsonLayout::outermost);
}

// Beside calls, a generator that is never used may start anywhere. Without any, that is all there
// is.
void compare_starts_if_no_calls(Partings& partings, const Pair& files) {
  const auto &a = files[0].trace.streams, &b = files[1].trace.streams;
  const auto has_calls = [&](const auto& entry) {
    const std::string& name = entry.first;
    return (a.contains(name) && a.at(name).size() > 1) ||
           (b.contains(name) && b.at(name).size() > 1);
  };
  if (std::ranges::any_of(partings, has_calls)) return;
  for (auto& [name, parting] : partings) {
    if (a.contains(name) && b.contains(name) && a.at(name)[0].position != b.at(name)[0].position)
      parting.cause = Cause::other_start;
  }
}

// The stream that parts first comes first, by B's order of calls where B has the call.
auto order_of(const Partings::value_type& entry) {
  const Parting& parting = entry.second;
  const auto line = [](const auto& call) { return call ? call->line : SIZE_MAX; };
  return std::tuple(parting.cause == Cause::none || parting.cause == Cause::cut_short,
                    line(parting.calls[1]), line(parting.calls[0]), entry.first);
}

}  // namespace

std::optional<Exit> diff_traces(const Arguments& arguments) {
  if (!is_trace(arguments.text("A")) && !is_trace(arguments.text("B"))) return std::nullopt;
  for (const char* option : {"--within", "--from"}) {
    if (arguments.has(option)) refuse(concat(option, " does not apply to traces"));
  }
  const Pair files = {load_trace(arguments.text("A")), load_trace(arguments.text("B"))};
  std::set<std::string> streams;
  for (const TraceFile& file : files) {
    for (const auto& entry : file.trace.streams) streams.insert(entry.first);
  }
  if (const std::vector<std::string> names = arguments.all("--stream"); !names.empty()) {
    if (names.size() > 1) refuse("for traces, --stream may be given once");
    if (!streams.contains(names[0])) {
      refuse(concat("neither trace has the stream ", quote(names[0]), "; they have ",
                    join(std::vector(streams.begin(), streams.end()))),
             ErrorCode::not_found);
    }
    streams = {names[0]};
  }
  Partings partings;
  partings.reserve(streams.size());
  for (const std::string& stream : streams)
    partings.emplace_back(stream, find_parting(files[0].trace, files[1].trace, stream));
  compare_starts_if_no_calls(partings, files);
  const bool is_identical = files[0].trace.is_complete && files[1].trace.is_complete &&
                            std::ranges::all_of(partings, [](const auto& one) {
                              return one.second.cause == Cause::none;
                            });
  std::ranges::sort(partings, {}, order_of);
  print_result(arguments, arguments.has("--json") ? report_json(partings, files, is_identical)
                                                  : report_text(partings, files));
  return is_identical ? Exit::done : Exit::found_something;
}

}  // namespace twistate::cli
