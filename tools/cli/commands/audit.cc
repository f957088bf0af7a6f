#include <algorithm>
#include <utility>

#include "audit/report.h"
#include "audit/survey.h"
#include "commands/commands.h"
#include "folders/names.h"
#include "messages.h"
#include "twistate/compare.h"

namespace twistate::cli {
namespace {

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
  return {
      .name = "audit",
      .summary = "Find duplicate or overlapping streams, and damaged or missing files",
      .details =
          "Checks every stream against all others, and names each as FILE:STREAM. "
          "In a folder it passes over files without states, audits each step alone, and checks "
          "that no rank is missing; a missing last rank shows only with --ranks, or if Trainer "
          "or torch.distributed.checkpoint recorded their number. "
          "Of a series, it checks that the newest step is complete, "
          "and audits the streams of the step that a resume would take.",
      .parameters =
          {files,
           stream,
           {"--between-files", "", "ignore streams that repeat each other within one file"},
           {"--same-seed", "",
            "all ranks have one seed: look for copied files, not for repeats. A file that equals "
            "its own rank's of another step gets only a warning, since the rank may have drawn "
            "nothing"},
           {"--ranks", "N", "there must be files of ranks 0 to N-1"},
           {"--step", "N", "check this step of a series, not the newest"},
           {"--no-streams", "", "check only that files and steps are whole"},
           within_option("2^40, and fewer with over 16 streams"),
           from_option(),
           json_flag(),
           output_option()},
      .tables = {{"Exit status",
                  {{"0", "nothing was found"},
                   {"1",
                    "a duplicate, an overlap or a copy, or a file, rank or step that is missing, "
                    "damaged or unread"},
                   {"2",
                    "error, such as a folder without states, or no file that can be opened"}}}},
      .examples = {"twistate audit checkpoint/rng_state_*.pth",
                   "twistate audit checkpoint --between-files"},
      .run = run_audit};
}

}  // namespace twistate::cli
