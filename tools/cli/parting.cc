#include "parting.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace twistate::cli {
namespace {

// One run's records of a stream, and how far they have been compared.
struct Run {
  std::span<const Site> sites;
  std::span<const TraceRecord> records{};
  std::vector<std::size_t> lines{};  // for each site, a number that the other run shares
  std::set<std::size_t> used{};      // of those numbers
  std::vector<bool> seedings{};      // for each site
  std::vector<std::pair<std::uint64_t, std::size_t>> visits{};  // positions and indices, sorted
  std::size_t at = 0;

  [[nodiscard]] bool has(std::size_t index) const { return index < records.size(); }
  [[nodiscard]] std::size_t left() const { return has(at) ? records.size() - at - 1 : 0; }
  [[nodiscard]] std::size_t line(std::size_t index) const { return lines[records[index].site]; }
  [[nodiscard]] bool seeds(std::size_t index) const { return seedings[records[index].site]; }
  [[nodiscard]] std::optional<TraceRecord> record(std::size_t index) const {
    return has(index) ? std::optional(records[index]) : std::nullopt;
  }
};

// How far ahead a choice between two readings looks.
constexpr std::size_t horizon = 256;

// A package's draws are the same ones, from whichever line it was entered.
bool same_code(const Run& a, std::size_t i, const Run& b, std::size_t j) {
  const std::string& package = a.sites[a.records[i].site].package;
  return a.line(i) == b.line(j) ||
         (!package.empty() && package == b.sites[b.records[j].site].package);
}

// Lines that each run has alone may be one line, rewritten.
bool agree(const Run& a, std::size_t i, const Run& b, std::size_t j) {
  if (!a.has(i) || !b.has(j)) return false;
  if (a.records[i].position != b.records[j].position) return false;
  if (a.records[i].words != b.records[j].words) return false;
  return a.line(i) == b.line(j) || a.records[i].words == 0 ||
         (!b.used.contains(a.line(i)) && !a.used.contains(b.line(j)));
}

// If the record at `index` restores a position that `other` has yet to leave, moves both there.
bool join(Run& run, std::size_t index, Run& other) {
  if (!run.has(index) || run.records[index].words != 0 || (index == run.at && index != 0)) {
    return false;
  }
  // What both runs set, as for each epoch or to recompute activations, makes no earlier call void.
  if (index > run.at + 1 && other.used.contains(run.line(index))) return false;
  if (other.visits.empty()) {
    for (std::size_t i = other.at; other.has(i); ++i) {
      other.visits.emplace_back(other.records[i].position, i);
    }
    std::ranges::sort(other.visits);
  }
  const std::uint64_t position = run.records[index].position;
  auto visit = std::ranges::lower_bound(other.visits, std::pair(position, other.at));
  // Whatever their lines, which may have been edited.
  const auto both_seed = [&](std::size_t i) { return run.seeds(index) && other.seeds(i); };
  const auto seeds_alike = [&](std::size_t i) {
    return both_seed(i) || (other.records[i].words == 0 && other.line(i) == run.line(index));
  };
  std::optional<std::size_t> best;
  std::size_t longest = 0;
  for (std::size_t tried = 0;
       visit != other.visits.end() && visit->first == position && tried < horizon;
       ++visit, ++tried) {
    if (index > run.at + 1 && both_seed(visit->second)) continue;
    // To come to the same seeding is to resume only if whole epochs, each so seeded, are skipped.
    if (visit->second != other.at && seeds_alike(visit->second) && !seeds_alike(other.at + 1)) {
      continue;
    }
    std::size_t length = 1;
    while (length < horizon && agree(run, index + length, other, visit->second + length)) ++length;
    if (length > longest) best = visit->second;
    longest = std::max(longest, length);
  }
  if (!best || (index == run.at && *best == other.at)) return false;
  // A second run in one process starts where the first ended, which says nothing.
  if (index == 0 && (!other.has(*best + 1) || (run.has(1) && run.records[1].words == 0))) {
    return false;
  }
  run.at = index;
  other.at = *best;
  return true;
}

bool join_later(Run& a, Run& b) {
  for (std::size_t ahead = 0; a.has(a.at + ahead) || b.has(b.at + ahead); ++ahead) {
    if (join(b, b.at + ahead, a) || join(a, a.at + ahead, b)) return true;
  }
  return false;
}

// How many calls `run` makes before the one that `other` makes next.
std::size_t calls_before(const Run& run, const Run& other) {
  if (!other.has(other.at + 1)) return 1;
  for (std::size_t count = 1; count < horizon && run.has(run.at + 1 + count); ++count) {
    const std::size_t index = run.at + 1 + count;
    if (run.line(index) == other.line(other.at + 1) &&
        run.records[index].words == other.records[other.at + 1].words) {
      return count;
    }
  }
  return horizon;
}

void blame(Parting& parting, const Run& a, const Run& b) {
  using Cause = Parting::Cause;
  const bool in_a = a.has(a.at + 1), in_b = b.has(b.at + 1);
  parting.cause = Cause::extra_call;
  if (!in_a || !in_b) {
    parting.side = in_b;
  } else if (a.records[a.at].position != b.records[b.at].position) {
    parting.cause = Cause::other_start;
  } else if (a.line(a.at + 1) == b.line(b.at + 1)) {
    parting.cause = Cause::other_call;
  } else {
    const std::size_t extra_in_a = calls_before(a, b), extra_in_b = calls_before(b, a);
    // In a loop each comes to the other's call in the end, so a line that one lacks decides first.
    const bool only_a = !b.used.contains(a.line(a.at + 1));
    const bool only_b = !a.used.contains(b.line(b.at + 1));
    parting.side = only_a != only_b           ? only_b
                   : extra_in_a != extra_in_b ? extra_in_b < extra_in_a
                                              : b.records[b.at + 1].words != 0;
    if (std::min(extra_in_a, extra_in_b) == horizon) parting.cause = Cause::other_call;
  }
}

// Takes the next `count` calls of `run` for extra draws. Later calls are matched by their code,
// since a sampler that rejects draws other numbers of words from another position.
std::optional<Parting::Extra> skip(const Run& run, std::size_t count, const Run& other) {
  Parting::Extra extra{count, 0, 0};
  for (const TraceRecord& record : run.records.subspan(run.at + 1, count)) {
    if (record.words == 0 || record.words > UINT64_MAX - extra.words) return std::nullopt;
    extra.words += record.words;
  }
  // If the runs part within one line, only the words tell an extra call from a changed one.
  const bool by_words = same_code(run, run.at + 1, other, other.at + 1);
  for (std::size_t i = run.at + 1 + count, j = other.at + 1;
       run.has(i) && other.has(j) && same_code(run, i, other, j) &&
       (!by_words || run.records[i].words == other.records[j].words);
       ++i, ++j) {
    ++extra.lined_up;
  }
  return extra.lined_up == 0 ? std::nullopt : std::optional(extra);
}

void count_extra(Parting& parting, const Run& a, const Run& b, bool are_complete) {
  using Cause = Parting::Cause;
  if (a.left() == 0 || b.left() == 0 || parting.cause == Cause::other_start) return;
  // Extra calls may share lines with the loop. Runs that end together show how many there are.
  if (are_complete && a.left() != b.left()) {
    const bool side = b.left() > a.left();
    const Run &run = side ? b : a, &other = side ? a : b;
    const auto extra = skip(run, run.left() - other.left(), other);
    if (extra && extra->lined_up == other.left()) {
      parting.cause = Cause::extra_call;
      parting.side = side;
      parting.extra = extra;
      return;
    }
  }
  const Run &run = parting.side ? b : a, &other = parting.side ? a : b;
  if (parting.cause != Cause::extra_call && other.used.contains(run.line(run.at + 1))) return;
  std::size_t count = 1;
  while (count < run.left() && !same_code(run, run.at + 1 + count, other, other.at + 1)) ++count;
  const auto extra = skip(run, count, other);
  if (!extra) return;
  // A short match is chance, unless a run's end or the same extra call is what stops it.
  const std::size_t next = run.at + 1 + count + extra->lined_up;
  if (extra->lined_up >= std::min(horizon, other.left()) || !run.has(next) ||
      run.line(next) == run.line(run.at + 1)) {
    parting.cause = Cause::extra_call;
    parting.extra = extra;
  }
}

// Both ends must match: a run that is a whole step ahead also repeats the other's records.
std::optional<Parting::Ending> common_ending(const Run& a, const Run& b) {
  std::size_t calls = 0, i = a.records.size(), j = b.records.size();
  bool draws = false;
  while (calls < std::min(a.left(), b.left()) && agree(a, i - 1, b, j - 1) &&
         (a.records[i - 1].words == 0 || same_code(a, i - 1, b, j - 1))) {
    ++calls, --i, --j;
    draws = draws || a.records[i].words != 0;
  }
  if (!draws) return std::nullopt;
  return Parting::Ending{calls, {a.records[i], b.records[j]}, {a.left() - calls, b.left() - calls}};
}

}  // namespace

Parting find_parting(const Trace& trace_a, const Trace& trace_b, const std::string& stream) {
  using Cause = Parting::Cause;
  std::map<std::string, std::size_t> numbers;
  const auto run_of = [&](const Trace& trace) {
    Run run{trace.sites};
    if (trace.streams.contains(stream)) run.records = trace.streams.at(stream);
    for (const Site& site : trace.sites) {
      run.lines.push_back(numbers.emplace(site.identity(), numbers.size()).first->second);
      run.seedings.push_back(site.call == "seed" || site.call == "manual_seed");
    }
    for (std::size_t i = 1; run.has(i); ++i) run.used.insert(run.line(i));
    return run;
  };
  Run a = run_of(trace_a), b = run_of(trace_b);

  Parting parting;
  std::optional<Parting> rewritten;
  for (;;) {
    for (; agree(a, a.at + 1, b, b.at + 1); ++a.at, ++b.at, ++parting.agreed) {
      const TraceRecord &in_a = a.records[a.at + 1], &in_b = b.records[b.at + 1];
      if (rewritten || in_a.words == 0 || same_code(a, a.at + 1, b, b.at + 1)) continue;
      rewritten = parting;
      rewritten->cause = Cause::other_line;
      rewritten->calls[0] = in_a;
      rewritten->calls[1] = in_b;
    }
    if (!a.has(a.at + 1) && !b.has(b.at + 1)) return rewritten.value_or(parting);
    if (!join_later(a, b)) break;
    parting.joined[0] = a.record(a.at);
    parting.joined[1] = b.record(b.at);
    parting.agreed = 0;
    rewritten.reset();
  }
  parting.calls[0] = a.record(a.at + 1);
  parting.calls[1] = b.record(b.at + 1);
  blame(parting, a, b);
  if (!parting.calls[1 - parting.side] && !(parting.side ? trace_a : trace_b).is_complete) {
    parting.cause = Cause::cut_short;
  }
  const bool are_complete = trace_a.is_complete && trace_b.is_complete;
  count_extra(parting, a, b, are_complete);
  if (are_complete) parting.ending = common_ending(a, b);
  return parting;
}

}  // namespace twistate::cli
