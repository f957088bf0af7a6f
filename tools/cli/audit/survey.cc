#include "audit/survey.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include "folders/names.h"
#include "messages.h"

namespace twistate::cli {
namespace {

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
  survey.bookmarks += bookmark_count(file.contents);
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

}  // namespace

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

}  // namespace twistate::cli
