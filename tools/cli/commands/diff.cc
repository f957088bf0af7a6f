#include <cstdlib>
#include <utility>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/compare.h"

namespace twistate::cli {
namespace {

// Leaves one stream in each file, under one name, where the user asks for it or there is no choice.
void pair_up(StateFile& a, StateFile& b, const std::vector<std::string>& names) {
  if (names.size() > 2) refuse("--stream may be given once, or twice: for A and for B");
  if (names.empty() && (a.contents.streams.size() != 1 || b.contents.streams.size() != 1)) return;
  const auto choose = [&](StateFile& file, const StateFile& other, std::size_t side) {
    const bool needs_no_name =
        names.size() == 1 && file.contents.lone_state && !other.contents.lone_state;
    if (names.empty() || needs_no_name) return file.choose({});
    return file.choose(names[side % names.size()]);
  };
  const Snapshot from = choose(a, b, 0);
  const Snapshot to = choose(b, a, 1);
  const std::string name = names.empty() ? a.chosen : names[0];
  a.contents.streams = {{name, from}};
  b.contents.streams = {{name, to}};
}

std::string verdict(const StreamDiff& stream, std::uint64_t within, const std::string& a,
                    const std::string& b) {
  if (stream.presence != Presence::both) {
    return "only in " + (stream.presence == Presence::only_in_a ? a : b);
  }
  if (stream.identical()) return "identical";
  std::string text = "same position";
  if (!stream.distance) {
    text = "not within " + bound_text(within) + " words of each other";
  } else if (*stream.distance != 0) {
    text = b + " is " + count_of(static_cast<std::uint64_t>(std::abs(*stream.distance)), "word") +
           (*stream.distance > 0 ? " ahead of " : " behind ") + a;
  }
  if (stream.spare_differs) text += "; the spare normal differs";
  if (stream.sample_kind_differs) text += "; the sample kind differs";
  return text;
}

std::string report_text(const Diff& difference, const std::string& a, const std::string& b) {
  if (difference.streams.empty()) return "neither file has a stream\n";
  std::string text;
  for (const auto& [name, stream] : difference.streams) {
    text += printable(name) + ": " + verdict(stream, difference.within, a, b) + "\n";
    if (!stream.hint.empty()) text += "  " + stream.hint + "\n";
  }
  return text;
}

std::string report_json(const Diff& difference) {
  JsonMembers streams;
  for (const auto& [name, stream] : difference.streams) {
    const std::string side = json_string(stream.presence == Presence::only_in_a ? "A" : "B");
    streams.emplace_back(
        name,
        json_object({{"distance",
                      stream.distance ? json_string(std::to_string(*stream.distance)) : json_null},
                     {"identical", json_bool(stream.identical())},
                     {"spare_differs", json_bool(stream.spare_differs)},
                     {"sample_kind_differs", json_bool(stream.sample_kind_differs)},
                     {"only_in", stream.presence == Presence::both ? json_null : side},
                     {"hint", stream.hint.empty() ? json_null : json_string(stream.hint)}}));
  }
  return json_object({{"identical", json_bool(difference.identical())},
                      {"within", json_string(std::to_string(difference.within))},
                      {"streams", json_object(streams, JsonLayout::nested)}},
                     JsonLayout::outermost);
}

Exit run_diff(const Arguments& arguments) {
  const std::uint64_t within = search_bound(arguments).value_or(default_search_words);
  if (arguments.text("A") == standard_stream && arguments.text("B") == standard_stream) {
    refuse("only one of A and B can be standard input");
  }
  StateFile a = StateFile::read(arguments.text("A"), arguments);
  StateFile b = StateFile::read(arguments.text("B"), arguments);
  const std::vector<std::string> names = arguments.all("--stream");
  pair_up(a, b, names);
  const Diff difference = diff(a.contents.streams, b.contents.streams, within);
  const auto label = [&](const StateFile& file) {
    return display_name(file.path) + (names.size() == 2 ? ":" + printable(file.chosen) : "");
  };
  print_result(arguments, arguments.has("--json") ? report_json(difference)
                                                  : report_text(difference, label(a), label(b)));
  return difference.identical() ? Exit::done : Exit::found_something;
}

}  // namespace

Command diff_command() {
  Parameter stream = stream_option("compare this stream alone; given twice, one of A and one of B");
  stream.repeats = true;
  return {.name = "diff",
          .summary = "Tell how many words apart two states are",
          .details =
              "Streams are paired by name, unless each file has just one. The distance runs from A "
              "to B, so advancing A by it gives B. Exits with 1 if anything differs.",
          .parameters = {file_parameter("A"), file_parameter("B"), stream, within_option("2^40"),
                         from_option(), json_flag(), output_option()},
          .examples = {"twistate diff unbroken/rng_state.pth resumed/rng_state.pth"},
          .run = run_diff};
}

}  // namespace twistate::cli
