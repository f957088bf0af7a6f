#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "state_file.h"
#include "twistate/compare.h"
#include "twistate/series.h"

namespace twistate::cli {
namespace {

// One step of a folder, and what a resume that went no further would do.
struct SeriesReport {
  std::string folder;
  std::uint64_t step;
  std::optional<SavedStep> resumed;
  std::vector<SkippedStep> skipped;

  [[nodiscard]] bool is_complete() const { return resumed && resumed->step() == step; }
};

struct Survey {
  bool has_streams = true;  // or only whether files are whole
  std::size_t files = 0;
  Contents all{};  // named "file", or "file:stream" if the file has names
  // Whole files, by path. One that may be sound is not called damaged.
  std::vector<std::pair<std::string, std::string>> damaged{};
  std::vector<std::pair<std::string, std::string>> unread{};
  std::vector<SeriesReport> series{};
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
  if (!survey.has_streams) return;
  const bool has_names = !file.contents.lone_state;
  if (arguments.has("--stream") && has_names) file.narrow(arguments.text("--stream"));
  move_entries(file, has_names, &Contents::streams, survey.all);
  move_entries(file, has_names, &Contents::streams64, survey.all);
  move_entries(file, true, &Contents::others, survey.all);
  move_entries(file, true, &Contents::unread, survey.all);
  // The rest say nothing of streams, and would keep the file open.
  std::erase_if(file.contents.arrays, [](const auto& entry) {
    const StoredArray& array = entry.second;
    return array.type != ElementType::bookmark && !(is_stream(array.type) && array.bytes);
  });
  move_entries(file, true, &Contents::arrays, survey.all);
}

// Empty if the folder has no series, and no step was asked for.
std::optional<SeriesReport> examine_series(const std::string& folder, const Arguments& arguments) {
  std::optional<std::uint64_t> step;
  if (arguments.has("--step")) step = arguments.integer<std::uint64_t>("--step");
  std::vector<SkippedStep> skipped;
  std::optional<SavedStep> resumed;
  try {
    resumed = Series(folder).resume([&](const SkippedStep& s) { skipped.push_back(s); }, step);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_format && error.code() != ErrorCode::not_found) throw;
  }
  if (!step && !skipped.empty()) step = skipped.front().step;
  if (!step && resumed) step = resumed->step();
  if (!step) return std::nullopt;
  return SeriesReport{folder, *step, resumed, std::move(skipped)};
}

// The files of a folder whose streams are audited. Other steps would only repeat them.
std::vector<std::string> files_in(const std::string& folder, const Arguments& arguments,
                                  Survey& survey) {
  const std::optional<SeriesReport> report = examine_series(folder, arguments);
  if (!report) refuse(printable(folder) + ": it has no step of a series", ErrorCode::not_found);
  survey.series.push_back(*report);
  std::vector<std::string> paths;
  for (int shard = 0; report->resumed && shard < report->resumed->shards(); ++shard)
    paths.push_back(report->resumed->path(shard));
  return paths;
}

// Returns whether it could be opened.
bool read_file(Survey& survey, const std::string& path, const Arguments& arguments) {
  try {
    add_file(survey, StateFile::examine(path, arguments), arguments);
    return true;
  } catch (const Error& error) {
    const ErrorCode code = error.code();
    const bool may_be_sound = code == ErrorCode::unsupported || code == ErrorCode::limit_exceeded;
    (may_be_sound ? survey.unread : survey.damaged).emplace_back(path, error.what());
    return code != ErrorCode::not_found && code != ErrorCode::io;
  }
}

Survey read_files(const Arguments& arguments) {
  Survey survey{.has_streams = !arguments.has("--no-streams")};
  if (!survey.has_streams && arguments.has("--stream"))
    refuse("--stream and --no-streams cannot go together");
  std::set<std::string> seen;
  bool has_opened = false;
  for (const std::string& path : arguments.all("FILE")) {
    if (!seen.insert(path).second) {
      note(display_name(path) + " is named twice, and is read once");
      continue;
    }
    std::error_code no_folder;
    if (path == standard_stream || !std::filesystem::is_directory(path, no_folder)) {
      ++survey.files;
      has_opened |= read_file(survey, path, arguments);
      continue;
    }
    has_opened = true;
    for (const std::string& file : files_in(path, arguments, survey)) {
      ++survey.files;
      if (survey.has_streams) read_file(survey, file, arguments);
    }
  }
  // One rank's missing file is a finding. If all are missing, the command was mistyped.
  if (!has_opened) refuse(survey.damaged.front().second, ErrorCode::not_found);
  if (arguments.has("--step") && survey.series.empty()) refuse("--step needs a folder");
  return survey;
}

bool is_clean(const Survey& survey, const Audit& found) {
  return found.clean() && survey.damaged.empty() && survey.unread.empty() &&
         std::ranges::all_of(survey.series, &SeriesReport::is_complete);
}

std::string series_text(const SeriesReport& report) {
  std::string text;
  for (const auto& [step, reason] : report.skipped)
    text += concat("skipped: step ", step, ": ", reason, "\n");
  text += concat(printable(report.folder), ": step ", report.step);
  if (report.is_complete()) return text + " is complete\n";
  return concat(text, " is not complete; ",
                report.resumed ? concat("step ", report.resumed->step()) : "no earlier step",
                " is\n");
}

std::string series_json(const SeriesReport& report) {
  const auto number = [](std::uint64_t step) { return json_string(std::to_string(step)); };
  std::vector<std::string> skipped;
  skipped.reserve(report.skipped.size());
  for (const auto& [step, reason] : report.skipped)
    skipped.push_back(json_object({{"step", number(step)}, {"reason", json_string(reason)}}));
  return json_object({{"folder", json_string(report.folder)},
                      {"step", number(report.step)},
                      {"complete", json_bool(report.is_complete())},
                      {"resumes_from", report.resumed ? number(report.resumed->step()) : json_null},
                      {"skipped", json_array(skipped)}});
}

std::string report_text(const Survey& survey, const Audit& found) {
  std::string text;
  for (const SeriesReport& report : survey.series) text += series_text(report);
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
  if (!survey.has_streams) {
    return concat(text, count_of(survey.files, "file"), ": ", survey.damaged.size(), " damaged, ",
                  survey.unread.size(), " unread\n");
  }
  const std::size_t others = survey.all.others.size();
  const std::size_t wide = survey.all.streams64.size();
  std::uint64_t bookmarks = 0;
  for (const auto& [name, array] : survey.all.arrays)
    bookmarks += array.type == ElementType::bookmark ? array.rows() : 0;
  return text + count_of(stream_count(survey.all), "stream") +
         (wide == 0 ? "" : concat(" (", wide, " of ", EngineOf<Snapshot64>::name, ")")) +
         (bookmarks == 0 ? "" : " and " + count_of(bookmarks, "bookmark")) +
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
  std::vector<std::string> series;
  series.reserve(survey.series.size());
  for (const SeriesReport& report : survey.series) series.push_back(series_json(report));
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
                      {"unread", json_texts(survey.unread)},
                      {"series", json_array(series, JsonLayout::nested)}},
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
          .details =
              "Checks every stream against all others. Exits with 1 if it finds anything. "
              "Of a folder that holds a series, it checks that the newest step is complete, "
              "and audits the streams of the step that a resume would take.",
          .parameters = {files,
                         stream_option("audit only this stream of each file"),
                         {"--step", "N", "check this step of a series, not the newest"},
                         {"--no-streams", "", "check only that files and steps are whole"},
                         within_option("2^40, and fewer with over 16 streams"),
                         from_option(),
                         json_flag(),
                         output_option()},
          .examples = {"twistate audit checkpoint/rng_state_*.pth"},
          .run = run_audit};
}

}  // namespace twistate::cli
