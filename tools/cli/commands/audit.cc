#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>

#include "commands/commands.h"
#include "folders/folder.h"
#include "folders/names.h"
#include "folders/ranks.h"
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

// The streams of one moment of a run. Those of another would only repeat them.
struct Moment {
  Contents all{};  // named "file", or "file:stream" if the file has names
  std::vector<std::string> paths{};
  // The index in `paths` of each name's file, and of each array's.
  std::map<std::string, std::size_t, std::less<>> owners{};

  [[nodiscard]] std::size_t owner(const std::string& name) const {
    const auto found = owners.find(name);
    return found != owners.end() ? found->second : owners.at(name.substr(0, name.rfind('/')));
  }
};

struct Survey {
  const Arguments& arguments;
  bool has_streams;  // or only whether files are whole
  std::optional<std::uint64_t> ranks;
  std::size_t files = 0, streams = 0, streams64 = 0, others = 0, bookmarks = 0;
  std::map<std::string, Moment> moments{};
  std::set<std::string> used_patterns{};
  Failures failures{};
  std::vector<SeriesReport> series{};
  RankReport rank_report{};
  std::vector<std::string> passed_over{};
  std::vector<std::vector<std::string>> copies{};
};

template <class Entries>
void move_entries(StateFile& file, bool is_named, Entries Contents::*entries, Moment& moment,
                  bool needs_owners) {
  Entries& from = file.contents.*entries;
  Contents& all = moment.all;
  while (!from.empty()) {
    auto entry = from.extract(from.begin());
    entry.key() = is_named ? file.path + ":" + entry.key() : file.path;
    // A file called "a:b" must not hide stream "b" of file "a".
    while ((all.*entries).contains(entry.key()) || has_stream(all, entry.key())) entry.key() += "'";
    if (needs_owners) moment.owners.emplace(entry.key(), moment.paths.size());
    (all.*entries).insert(std::move(entry));
  }
}

void add_file(Survey& survey, StateFile file, const std::string& step) {
  if (survey.ranks > 1) {
    for (const std::string& name : stream_names(file.contents)) {
      if (const auto rank = rank_of_stream(name))
        survey.rank_report.inner_ranks[file.path].insert(*rank);
    }
  }
  if (!survey.has_streams) return;
  Moment& moment = survey.moments[step];
  survey.streams += file.contents.streams.size();
  survey.streams64 += file.contents.streams64.size();
  survey.others += file.contents.others.size();
  const bool has_names = !file.contents.lone_state;
  const bool needs_owners = survey.arguments.has("--between-files");
  move_entries(file, has_names, &Contents::streams, moment, needs_owners);
  move_entries(file, has_names, &Contents::streams64, moment, needs_owners);
  move_entries(file, true, &Contents::others, moment, needs_owners);
  move_entries(file, true, &Contents::unread, moment, false);
  // The rest say nothing of streams, and would keep the file open.
  std::erase_if(file.contents.arrays, [](const auto& entry) {
    const StoredArray& array = entry.second;
    return array.type != ElementType::bookmark && !(is_stream(array.type) && array.bytes);
  });
  for (const auto& [name, array] : file.contents.arrays)
    survey.bookmarks += array.type == ElementType::bookmark ? array.rows() : 0;
  move_entries(file, true, &Contents::arrays, moment, needs_owners);
  moment.paths.push_back(file.path);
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

// A file that must hold a state. Returns whether it could be opened.
bool read_file(Survey& survey, const std::string& path, const std::string& step = {}) {
  const std::vector<std::string> patterns = survey.arguments.all("--stream");
  try {
    StateFile file = StateFile::examine(path, survey.arguments);
    const bool has_one_name = patterns.size() == 1 && !has_wildcards(patterns[0]);
    if (has_one_name && !file.contents.lone_state) file.narrow(patterns[0]);
    if (!select_streams(file.contents, patterns, survey.used_patterns)) {
      refuse(display_name(path) + ": it has no stream " + printable(join(patterns, " or ")),
             ErrorCode::unsupported);
    }
    add_file(survey, std::move(file), step);
    return true;
  } catch (const Error& error) {
    survey.failures.add(path, error);
    return error.code() != ErrorCode::not_found && error.code() != ErrorCode::io;
  }
}

// Audits the step that a resume would take. `step` is that of the folder's own name, if any.
// Returns whether there is a series.
bool read_series(Survey& survey, const std::string& folder, const std::string& step) {
  const std::optional<SeriesReport> report = examine_series(folder, survey.arguments);
  if (!report) return false;
  survey.series.push_back(*report);
  if (!report->resumed) return true;
  const int shards = report->resumed->shards();
  if (survey.ranks && *survey.ranks != static_cast<std::uint64_t>(shards)) {
    survey.rank_report.incomplete[folder] =
        concat(printable(folder), ": step ", report->resumed->step(), " has ",
               count_of(shards, "shard"), ", not ", *survey.ranks);
  }
  survey.files += shards;
  for (int shard = 0; shard < shards && survey.has_streams; ++shard)
    read_file(survey, report->resumed->path(shard), step);
  return true;
}

bool is_series(const std::string& folder) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (is_series_shard(entry->path())) return true;
  }
  return false;
}

// Of the folders that are named for steps, as in "run/checkpoint-*". A lone one is audited together
// with whatever else is given.
std::map<std::string, std::string> steps_among(const std::vector<std::string>& paths) {
  std::map<std::string, std::string> steps;
  for (const std::string& path : paths) {
    const std::string name = (std::filesystem::path(path) / "").parent_path().filename();
    const std::string label = step_of(name + "/").label;
    if (!label.empty() && is_folder(path)) steps[path] = label + "/";
  }
  if (steps.size() == 1) steps.clear();
  return steps;
}

void read_folder(Survey& survey, const std::string& root, const std::string& step) {
  // What lies beside a series, such as weights that are being written, has no say in its verdict.
  if (is_series(root) && read_series(survey, root, step)) return;
  Folder folder(root, survey.arguments);
  std::set<std::string> series;
  std::size_t done = 0;
  for (const std::string& name : folder.names()) {
    show_task({"reading files", done++, folder.names().size()});
    if (is_series_shard(name)) {
      series.insert(std::filesystem::path(name).parent_path());
    } else if (std::optional<StateFile> file = folder.read(name)) {
      add_file(survey, std::move(*file), step + step_of(name).label);
    }
  }
  folder.settle(survey.failures);
  if (series.empty() && survey.arguments.has("--step")) {
    if (!folder.holders().empty())
      note(printable(root) + ": --step is about a series, and it has none");
    series.emplace();
  }
  const std::size_t series_before = survey.series.size();
  for (const std::string& name : series)
    read_series(survey, folder.path(name), step + "series " + step_of(name + "/").label);
  const bool has_series = survey.series.size() > series_before;
  if (!has_series && folder.lacks_selection())
    refuse(printable(root) + ": no file has a stream " +
           printable(join(survey.arguments.all("--stream"), " or ")));
  if (!has_series && folder.holders().empty()) refuse_stateless(root, folder.names().size());
  check_steps(survey.rank_report, root, folder.folders(), folder.holders());
  // A series has its own count of ranks.
  check_ranks(survey.rank_report, root, folder.names(), folder.holders(),
              has_series ? std::nullopt : survey.ranks);
  survey.files += folder.holders().size();
  survey.used_patterns.insert(folder.used_patterns().begin(), folder.used_patterns().end());
  std::ranges::move(folder.passed_over(), std::back_inserter(survey.passed_over));
}

Survey read_files(const Arguments& arguments) {
  Survey survey{arguments, !arguments.has("--no-streams"), std::nullopt};
  for (const char* option : {"--stream", "--between-files", "--same-seed"}) {
    if (!survey.has_streams && arguments.has(option))
      refuse(concat(option, " and --no-streams cannot go together"));
  }
  if (arguments.has("--ranks"))
    survey.ranks = static_cast<std::uint64_t>(arguments.integer_within("--ranks", 1, max_ranks));
  std::set<std::string> seen, files;
  std::map<std::string, std::string> steps = steps_among(arguments.all("FILE"));
  bool has_opened = false;
  for (const std::string& path : arguments.all("FILE")) {
    if (!seen.insert(path).second) {
      note(display_name(path) + " is named twice, and is read once");
    } else if (is_folder(path)) {
      has_opened = true;
      read_folder(survey, path, steps[path]);
    } else {
      files.insert(path);
      has_opened |= read_file(survey, path);
    }
  }
  survey.files += files.size();
  // One rank's missing file is a finding. If all are missing, the command was mistyped.
  if (!has_opened) refuse(survey.failures.damaged.front().second, ErrorCode::not_found);
  if (arguments.has("--step") && survey.series.empty()) refuse("--step needs a folder");
  if (survey.failures.empty() && survey.files > 0) require_streams(arguments, survey.used_patterns);
  if (survey.ranks && !files.empty())
    check_ranks(survey.rank_report, "", files, files, survey.ranks);
  return survey;
}

// If streams of two files are within the bound, then so are two that are nearest to each other.
void drop_those_within_files(Audit& found, const Moment& moment, const RankReport& ranks) {
  // Where one file has all ranks, each stands for a file.
  const auto home = [&](const std::string& name) {
    const std::size_t file = moment.owner(name);
    const std::string& path = moment.paths[file];
    const std::string stream = name.substr(std::min(path.size() + 1, name.size()));
    return std::pair(file, ranks.gathered.contains(path) ? rank_of_stream(stream) : std::nullopt);
  };
  std::erase_if(found.duplicates, [&](const std::vector<std::string>& group) {
    return std::ranges::all_of(group,
                               [&](const auto& name) { return home(name) == home(group[0]); });
  });
  std::erase_if(found.overlaps, [&](const Overlap& overlap) {
    return home(overlap.behind) == home(overlap.ahead);
  });
}

Audit audit_moments(Survey& survey, std::optional<std::uint64_t> within) {
  const bool has_one_seed = survey.arguments.has("--same-seed");
  Audit all{.within = has_one_seed ? 0
                                   : within.value_or(
                                         default_audit_words(survey.streams + survey.streams64))};
  std::vector<Paths> files_by_step;
  for (const auto& [step, moment] : survey.moments) {
    Audit found = audit(moment.all, all.within);
    for (const auto& [name, cause] : found.damaged)
      survey.failures.damaged.emplace_back(name, concat(printable(name), ": ", cause));
    for (const auto& [name, cause] : found.unread)
      survey.failures.unread.emplace_back(name, concat(printable(name), ": ", cause));
    if (has_one_seed) {
      files_by_step.push_back(moment.paths);
      continue;
    }
    if (survey.arguments.has("--between-files"))
      drop_those_within_files(found, moment, survey.rank_report);
    std::ranges::move(found.duplicates, std::back_inserter(all.duplicates));
    std::ranges::move(found.overlaps, std::back_inserter(all.overlaps));
  }
  survey.copies = find_copies(files_by_step);
  return all;
}

bool is_clean(const Survey& survey, const Audit& found) {
  return found.clean() && survey.failures.empty() && survey.copies.empty() &&
         survey.rank_report.incomplete.empty() &&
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

std::string summary_text(const Survey& survey, const Audit& found) {
  const auto if_any = [](std::size_t count, std::string_view what) {
    return count == 0 ? "" : concat(", ", count, " ", what);
  };
  const auto& [damaged, unread] = survey.failures;
  const std::string end = if_any(survey.rank_report.incomplete.size(), "incomplete") +
                          if_any(survey.passed_over.size(), "passed over") + "\n";
  if (!survey.has_streams) {
    return concat(count_of(survey.files, "file"), ": ", damaged.size(), " damaged, ", unread.size(),
                  " unread", end);
  }
  const std::size_t wide = survey.streams64, steps = survey.moments.size();
  return concat(count_of(survey.streams + wide, "stream"),
                wide == 0 ? "" : concat(" (", wide, " of ", EngineOf<Snapshot64>::name, ")"),
                survey.bookmarks == 0 ? "" : " and " + count_of(survey.bookmarks, "bookmark"),
                survey.others == 0 ? "" : " and " + count_of(survey.others, "other generator"),
                " in ", count_of(survey.files, "file"),
                steps < 2 ? "" : concat(" of ", steps, " steps, each audited alone"), ": ",
                survey.arguments.has("--same-seed")
                    ? count_of(survey.copies.size(), "copied file")
                    : concat(count_of(found.duplicates.size(), "duplicate group"), ", ",
                             count_of(found.overlaps.size(), "overlap"), " within ",
                             bound_text(found.within), " words"),
                ", ", count_of(damaged.size(), "damaged file"), if_any(unread.size(), "unread"),
                end);
}

std::string report_text(const Survey& survey, const Audit& found) {
  std::string text;
  for (const SeriesReport& report : survey.series) text += series_text(report);
  for (const auto& [pattern, count, expected] : survey.rank_report.saves) {
    if (survey.rank_report.incomplete.contains(pattern)) continue;
    text += concat(printable(pattern), ": ", expected ? "all of " : "", count_of(count, "rank"),
                   expected ? "\n" : "; --ranks checks that there should be no more\n");
  }
  for (const auto& entry : survey.rank_report.incomplete)
    text += "incomplete: " + entry.second + "\n";
  text += survey.failures.text();
  for (const std::vector<std::string>& group : survey.copies)
    text += "copies: " + printable(join(group)) + " have the same bytes\n";
  for (const std::vector<std::string>& group : found.duplicates) {
    text += "duplicates: " + printable(join(group)) + " give the same words\n";
  }
  for (const Overlap& overlap : found.overlaps) {
    const bool is_other = std::ranges::any_of(survey.moments, [&](const auto& entry) {
      return entry.second.all.others.contains(overlap.behind);
    });
    text += "overlap: after " + count_of(overlap.words, is_other ? "step" : "word") + ", " +
            printable(overlap.behind) + " repeats " + printable(overlap.ahead) + "\n";
  }
  if (!survey.rank_report.saves.empty() && !found.clean()) {
    if (!survey.arguments.has("--between-files"))
      text += "hint: --between-files lets the streams of one file repeat each other\n";
    if (!found.duplicates.empty())
      text += "hint: if all ranks are meant to have one seed, pass --same-seed\n";
  }
  return text + summary_text(survey, found);
}

std::string json_groups(const std::vector<std::vector<std::string>>& groups) {
  std::vector<std::string> lists;
  lists.reserve(groups.size());
  for (const auto& group : groups) lists.push_back(json_strings(group));
  return json_array(lists, JsonLayout::nested);
}

std::string report_json(const Survey& survey, const Audit& found) {
  JsonMembers ranks;
  for (const auto& [pattern, count, expected] : survey.rank_report.saves) {
    ranks.emplace_back(pattern,
                       json_object({{"found", concat(count)},
                                    {"expected", expected ? concat(*expected) : json_null}}));
  }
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
      {std::string(EngineOf<Snapshot>::name), std::to_string(survey.streams)},
      {std::string(EngineOf<Snapshot64>::name), std::to_string(survey.streams64)}};
  return json_object({{"clean", json_bool(is_clean(survey, found))},
                      {"files", std::to_string(survey.files)},
                      {"streams", std::to_string(survey.streams + survey.streams64)},
                      {"engines", json_object(engines)},
                      {"others", std::to_string(survey.others)},
                      {"within", json_string(std::to_string(found.within))},
                      {"duplicates", json_groups(found.duplicates)},
                      {"overlaps", json_array(overlaps, JsonLayout::nested)},
                      {"copies", json_groups(survey.copies)},
                      {"damaged", json_texts(survey.failures.damaged)},
                      {"unread", json_texts(survey.failures.unread)},
                      {"ranks", json_object(ranks, JsonLayout::nested)},
                      {"incomplete", json_texts(survey.rank_report.incomplete)},
                      {"passed_over", json_strings(survey.passed_over)},
                      {"series", json_array(series, JsonLayout::nested)}},
                     JsonLayout::outermost);
}

Exit run_audit(const Arguments& arguments) {
  const std::optional<std::uint64_t> within = search_bound(arguments);
  Survey survey = read_files(arguments);
  const Audit found = audit_moments(survey, within);
  print_result(arguments,
               arguments.has("--json") ? report_json(survey, found) : report_text(survey, found));
  return is_clean(survey, found) ? Exit::done : Exit::found_something;
}

}  // namespace

Command audit_command() {
  Parameter files = file_or_folder_parameter();
  Parameter stream = stream_option("audit only these streams of each file; * is a wildcard");
  files.repeats = stream.repeats = true;
  return {.name = "audit",
          .summary = "Find duplicate or overlapping streams, and damaged or missing files",
          .details =
              "Checks every stream against all others. Exits with 1 if it finds anything. "
              "In a folder it passes over files without states, audits each step alone, and checks "
              "that no rank is missing. "
              "Of a series, it checks that the newest step is complete, "
              "and audits the streams of the step that a resume would take.",
          .parameters = {files,
                         stream,
                         {"--between-files", "",
                          "ignore streams that repeat each other within one file"},
                         {"--same-seed", "",
                          "all ranks have one seed: look for copied files, not for repeats"},
                         {"--ranks", "N", "there must be files of ranks 0 to N-1"},
                         {"--step", "N", "check this step of a series, not the newest"},
                         {"--no-streams", "", "check only that files and steps are whole"},
                         within_option("2^40, and fewer with over 16 streams"),
                         from_option(),
                         json_flag(),
                         output_option()},
          .examples = {"twistate audit checkpoint/rng_state_*.pth",
                       "twistate audit checkpoint --between-files"},
          .run = run_audit};
}

}  // namespace twistate::cli
