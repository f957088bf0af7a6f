#include <set>
#include <utility>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/compare.h"

namespace twistate::cli {
namespace {

struct Damage {
  std::string path;
  Error error;
};

struct Survey {
  std::size_t files = 0;
  Streams streams{};  // named "file", or "file:stream" if the file has names
  std::vector<Damage> damaged{};
};

void add_streams(Survey& survey, StateFile file, const Arguments& arguments) {
  if (arguments.has("--stream") && !file.contents.lone_state) {
    const Snapshot only = file.choose(arguments.text("--stream"));
    file.contents.streams = {{file.chosen, only}};
  }
  Streams& streams = file.contents.streams;
  while (!streams.empty()) {
    auto stream = streams.extract(streams.begin());
    stream.key() = file.contents.lone_state ? file.path : file.path + ":" + stream.key();
    // A file called "a:b" must not hide stream "b" of file "a".
    while (survey.streams.contains(stream.key())) stream.key() += "'";
    survey.streams.insert(std::move(stream));
  }
}

Survey read_files(const Arguments& arguments) {
  Survey survey;
  std::set<std::string> seen;
  std::size_t unopened = 0;
  for (const std::string& path : arguments.all("FILE")) {
    if (!seen.insert(path).second) {
      note(display_name(path) + " is named twice, and is read once");
      continue;
    }
    ++survey.files;
    try {
      add_streams(survey, StateFile::read(path, arguments), arguments);
    } catch (const Error& error) {
      unopened += error.code() == ErrorCode::not_found || error.code() == ErrorCode::io ? 1 : 0;
      survey.damaged.push_back({path, error});
    }
  }
  // One rank's missing file is a finding. If all are missing, the command was mistyped.
  if (unopened == survey.files) throw Error(survey.damaged.front().error);
  return survey;
}

std::string report_text(const Survey& survey, const Audit& found) {
  std::string text;
  for (const Damage& damage : survey.damaged) {
    text.append("damaged: ").append(damage.error.what()).append("\n");
  }
  for (const std::vector<std::string>& group : found.duplicates) {
    text += "duplicates: " + printable(join(group)) + " give the same words\n";
  }
  for (const Overlap& overlap : found.overlaps) {
    text += "overlap: after " + count_of(overlap.words, "word") + ", " + printable(overlap.behind) +
            " repeats " + printable(overlap.ahead) + "\n";
  }
  return text + count_of(survey.streams.size(), "stream") + " in " +
         count_of(survey.files, "file") + ": " +
         count_of(found.duplicates.size(), "duplicate group") + ", " +
         count_of(found.overlaps.size(), "overlap") + " within " + bound_text(found.within) +
         " words, " + count_of(survey.damaged.size(), "damaged file") + "\n";
}

std::string report_json(const Survey& survey, const Audit& found) {
  std::vector<std::string> duplicates;
  duplicates.reserve(found.duplicates.size());
  for (const auto& group : found.duplicates) duplicates.push_back(json_strings(group));
  std::vector<std::string> overlaps;
  overlaps.reserve(found.overlaps.size());
  for (const Overlap& overlap : found.overlaps) {
    overlaps.push_back(json_object({{"behind", json_string(overlap.behind)},
                                    {"ahead", json_string(overlap.ahead)},
                                    {"words", json_string(std::to_string(overlap.words))}}));
  }
  JsonMembers damaged;
  for (const auto& [path, error] : survey.damaged) {
    damaged.emplace_back(path, json_string(error.what()));
  }
  return json_object({{"clean", json_bool(found.clean() && damaged.empty())},
                      {"files", std::to_string(survey.files)},
                      {"streams", std::to_string(survey.streams.size())},
                      {"within", json_string(std::to_string(found.within))},
                      {"duplicates", json_array(duplicates, JsonLayout::nested)},
                      {"overlaps", json_array(overlaps, JsonLayout::nested)},
                      {"damaged", json_object(damaged, JsonLayout::nested)}},
                     JsonLayout::outermost);
}

Exit run_audit(const Arguments& arguments) {
  const std::optional<std::uint64_t> within = search_bound(arguments);
  const Survey survey = read_files(arguments);
  const Audit found = audit(survey.streams, within);
  print_result(arguments,
               arguments.has("--json") ? report_json(survey, found) : report_text(survey, found));
  return found.clean() && survey.damaged.empty() ? Exit::done : Exit::found_something;
}

}  // namespace

Command audit_command() {
  Parameter files = file_parameter();
  files.repeats = true;
  return {.name = "audit",
          .summary = "Find duplicate or overlapping streams, and damaged files",
          .details = "Checks every stream against all others. Exits with 1 if it finds anything.",
          .parameters = {files, stream_option("audit only this stream of each file"),
                         within_option("2^40, and fewer with over 16 streams"), from_option(),
                         json_flag(), output_option()},
          .examples = {"twistate audit checkpoint/rng_state_*.pth"},
          .run = run_audit};
}

}  // namespace twistate::cli
