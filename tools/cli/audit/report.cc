#include "audit/report.h"

#include <algorithm>

#include "json_text.h"
#include "messages.h"

namespace twistate::cli {
namespace {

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
                and_bookmarks(survey.bookmarks),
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

std::string json_groups(const std::vector<std::vector<std::string>>& groups) {
  std::vector<std::string> lists;
  lists.reserve(groups.size());
  for (const auto& group : groups) lists.push_back(json_strings(group));
  return json_array(lists, JsonLayout::nested);
}

}  // namespace

bool is_clean(const Survey& survey, const Audit& found) {
  return found.clean() && survey.failures.empty() && survey.copies.empty() &&
         survey.rank_report.incomplete.empty() &&
         std::ranges::all_of(survey.series, &SeriesReport::is_complete);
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

}  // namespace twistate::cli
