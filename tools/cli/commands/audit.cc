#include <set>
#include <utility>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/compare.h"

namespace twistate::cli {
namespace {

struct Survey {
  std::size_t files = 0;
  Contents all{};  // named "file", or "file:stream" if the file has names
  // Whole files, by path. One that may be sound is not called damaged.
  std::vector<std::pair<std::string, std::string>> damaged{};
  std::vector<std::pair<std::string, std::string>> unread{};
};

template <class Entries>
void move_entries(StateFile& file, bool is_named, Entries Contents::*entries, Contents& all) {
  Entries& from = file.contents.*entries;
  while (!from.empty()) {
    auto entry = from.extract(from.begin());
    entry.key() = is_named ? file.path + ":" + entry.key() : file.path;
    // A file called "a:b" must not hide stream "b" of file "a".
    while ((all.*entries).contains(entry.key()) || has_stream(all, entry.key())) entry.key() += "'";
    (all.*entries).insert(std::move(entry));
  }
}

void add_file(Survey& survey, StateFile file, const Arguments& arguments) {
  const bool has_names = !file.contents.lone_state;
  if (arguments.has("--stream") && has_names) file.narrow(arguments.text("--stream"));
  move_entries(file, has_names, &Contents::streams, survey.all);
  move_entries(file, has_names, &Contents::streams64, survey.all);
  move_entries(file, true, &Contents::others, survey.all);
  move_entries(file, true, &Contents::unread, survey.all);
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
      add_file(survey, StateFile::examine(path, arguments), arguments);
    } catch (const Error& error) {
      const ErrorCode code = error.code();
      unopened += code == ErrorCode::not_found || code == ErrorCode::io ? 1 : 0;
      const bool may_be_sound = code == ErrorCode::unsupported || code == ErrorCode::limit_exceeded;
      (may_be_sound ? survey.unread : survey.damaged).emplace_back(path, error.what());
    }
  }
  // One rank's missing file is a finding. If all are missing, the command was mistyped.
  if (unopened == survey.files) refuse(survey.damaged.front().second, ErrorCode::not_found);
  return survey;
}

bool is_clean(const Survey& survey, const Audit& found) {
  return found.clean() && survey.damaged.empty() && survey.unread.empty();
}

std::string report_text(const Survey& survey, const Audit& found) {
  std::string text;
  for (const auto& entry : survey.damaged) text += "damaged: " + entry.second + "\n";
  for (const auto& entry : survey.unread) text += "unread: " + entry.second + "\n";
  for (const std::vector<std::string>& group : found.duplicates) {
    text += "duplicates: " + printable(join(group)) + " give the same words\n";
  }
  for (const Overlap& overlap : found.overlaps) {
    const char* unit = survey.all.others.contains(overlap.behind) ? "step" : "word";
    text += "overlap: after " + count_of(overlap.words, unit) + ", " + printable(overlap.behind) +
            " repeats " + printable(overlap.ahead) + "\n";
  }
  const std::size_t others = survey.all.others.size();
  const std::size_t wide = survey.all.streams64.size();
  return text + count_of(stream_count(survey.all), "stream") +
         (wide == 0 ? "" : concat(" (", wide, " of ", EngineOf<Snapshot64>::name, ")")) +
         (others == 0 ? "" : " and " + count_of(others, "other generator")) + " in " +
         count_of(survey.files, "file") + ": " +
         count_of(found.duplicates.size(), "duplicate group") + ", " +
         count_of(found.overlaps.size(), "overlap") + " within " + bound_text(found.within) +
         " words, " + count_of(survey.damaged.size(), "damaged file") +
         (survey.unread.empty() ? "" : ", " + std::to_string(survey.unread.size()) + " unread") +
         "\n";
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
  const JsonMembers engines = {
      {std::string(EngineOf<Snapshot>::name), std::to_string(survey.all.streams.size())},
      {std::string(EngineOf<Snapshot64>::name), std::to_string(survey.all.streams64.size())}};
  return json_object({{"clean", json_bool(is_clean(survey, found))},
                      {"files", std::to_string(survey.files)},
                      {"streams", std::to_string(stream_count(survey.all))},
                      {"engines", json_object(engines)},
                      {"others", std::to_string(survey.all.others.size())},
                      {"within", json_string(std::to_string(found.within))},
                      {"duplicates", json_array(duplicates, JsonLayout::nested)},
                      {"overlaps", json_array(overlaps, JsonLayout::nested)},
                      {"damaged", json_texts(survey.damaged)},
                      {"unread", json_texts(survey.unread)}},
                     JsonLayout::outermost);
}

Exit run_audit(const Arguments& arguments) {
  const std::optional<std::uint64_t> within = search_bound(arguments);
  Survey survey = read_files(arguments);
  const Audit found = audit(survey.all, within);
  for (const auto& [name, cause] : found.damaged)
    survey.damaged.emplace_back(name, concat(printable(name), ": ", cause));
  for (const auto& [name, cause] : found.unread)
    survey.unread.emplace_back(name, concat(printable(name), ": ", cause));
  print_result(arguments,
               arguments.has("--json") ? report_json(survey, found) : report_text(survey, found));
  return is_clean(survey, found) ? Exit::done : Exit::found_something;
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
