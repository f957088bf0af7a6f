#include "folders/ranks.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "file_head.h"
#include "folders/names.h"
#include "messages.h"

namespace twistate::cli {
namespace {

namespace fs = std::filesystem;

// The files that a checkpoint's metadata names, which are strings in a pickle. Empty unless the
// metadata, which is written last, is there to its end. Without collectives each rank has its own.
std::optional<std::set<std::string>> distcp_files_of(const fs::path& folder) {
  std::optional<std::set<std::string>> names;
  std::error_code error;
  for (fs::directory_iterator entry(folder / ".", error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = without_numbers(entry->path().filename().string());
    std::error_code ignored;
    if ((name != ".metadata" && name != "__#.metadata") || !entry->is_regular_file(ignored))
      continue;
    if (!names) names.emplace();
    std::ifstream file(entry->path(), std::ios::binary);
    std::string before;
    for (std::string piece; std::getline(file, piece, '.'); before = piece) {
      if (file.eof()) return std::nullopt;  // a pickle ends with a dot
      if (const std::size_t at = before.rfind("__");
          piece.starts_with("distcp") && at != piece.npos)
        names->insert(before.substr(at) + ".distcp");
    }
    if (before.empty()) return std::nullopt;
  }
  return names;
}

// Trainer pickles Accelerate's state with its arguments, and torch.save does not compress. The key
// is followed by BINPUT or LONG_BINPUT, and then by BININT1 or BININT2.
std::optional<std::uint64_t> trainer_ranks(const fs::path& folder) {
  using namespace std::string_view_literals;
  constexpr std::string_view key = "X\x0d\0\0\0num_processes"sv;
  // The padding keeps what follows the key within bounds.
  const std::string bytes = file_head(folder / "training_args.bin", 1 << 18).append(16, '\0');
  std::size_t at = bytes.find(key);
  if (at == bytes.npos) return std::nullopt;
  at += key.size();
  at += bytes[at] == 'q' ? 2 : bytes[at] == 'r' ? 5 : 0;
  if (bytes[at] != 'K' && bytes[at] != 'M') return std::nullopt;
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(bytes[at + i]); };
  return byte(1) + (bytes[at] == 'M' ? 256 * byte(2) : 0);
}

// "rank 2 is missing", "ranks 0, 4 to 7 are missing", or nothing.
std::string say_missing(const std::set<std::uint64_t>& found, std::uint64_t count) {
  std::vector<std::string> gaps;
  std::uint64_t next = 0, missing = 0;
  const auto reach = [&](std::uint64_t rank) {
    if (rank > next)
      gaps.push_back(rank - next == 1 ? concat(next) : concat(next, " to ", rank - 1));
    missing += rank - next;
    next = rank + 1;
  };
  for (const std::uint64_t rank : found) {
    if (rank < count) reach(rank);
  }
  reach(count);
  if (missing == 0) return "";
  return concat(missing == 1 ? "rank " : "ranks ", join(gaps), missing == 1 ? " is" : " are",
                " missing");
}

struct Family {
  std::set<std::uint64_t> ranks{};
  std::string holder{};     // one of its files that has a state
  std::string stateless{};  // and one that has none
};

template <class Cut>
std::map<std::string, Family> families_of(const std::set<std::string>& names,
                                          const std::set<std::string>& holders, const Cut& cut) {
  std::map<std::string, Family> families;
  for (const std::string& name : names) {
    const std::optional<NumberedPath> path = cut(name);
    if (!path) continue;
    Family& family = families[path->before + "*" + path->after];
    family.ranks.insert(path->number);
    (holders.contains(name) ? family.holder : family.stateless) = name;
  }
  std::erase_if(families, [](const auto& entry) { return entry.second.holder.empty(); });
  return families;
}

void complain(RankReport& report, const std::string& path, const std::string& cause) {
  report.incomplete.emplace(path, concat(printable(path), ": ", cause));
}

void check_count(RankReport& report, const std::string& pattern,
                 const std::set<std::uint64_t>& found, std::optional<std::uint64_t> expected) {
  report.saves.push_back({pattern, found.size(), expected});
  const std::uint64_t last = *found.rbegin();
  if (const std::string gaps = say_missing(found, expected.value_or(last + 1)); !gaps.empty()) {
    complain(report, pattern, gaps);
  } else if (expected && last >= *expected) {
    complain(report, pattern,
             concat("there is a rank ", last, " in a run of ", count_of(*expected, "rank")));
  }
}

void check_gathered(RankReport& report, const fs::path& root, const std::set<std::string>& holders,
                    std::uint64_t ranks) {
  for (const std::string& name : holders) {
    const std::string path = root / name;
    if (const auto inner = report.inner_ranks.find(path); inner != report.inner_ranks.end()) {
      report.gathered.insert(path);
      check_count(report, path, inner->second, ranks);
    } else {
      complain(report, path, "neither it nor its streams are numbered by rank");
    }
  }
}

void check_distcp(RankReport& report, const fs::path& root, const std::set<std::string>& names) {
  std::set<fs::path> folders;
  for (const std::string& name : names) {
    if (is_distcp(name)) folders.insert((root / name).parent_path());
  }
  for (const fs::path& folder : folders) {
    const auto files = distcp_files_of(folder);
    if (!files) {
      complain(report, folder / ".metadata", "it is missing or cut short");
      continue;
    }
    for (const std::string& file : *files) {
      std::error_code ignored;
      if (is_distcp(file) && !fs::exists(folder / file, ignored))
        complain(report, folder / file, "the metadata names it, but it is missing");
    }
  }
}

// Orders files by their bytes, and reads only as far as they agree.
bool has_lesser_bytes(const std::string& a, const std::string& b) {
  std::error_code ignored;
  if (const auto in_a = fs::file_size(a, ignored), in_b = fs::file_size(b, ignored); in_a != in_b)
    return in_a < in_b;
  std::ifstream first(a, std::ios::binary), second(b, std::ios::binary);
  std::string one(1 << 13, '\0'), other = one;
  while (first && one == other) {
    first.read(one.data(), std::ssize(one));
    second.read(other.data(), std::ssize(other));
  }
  return one < other;
}

}  // namespace

void check_ranks(RankReport& report, const std::string& root, const std::set<std::string>& names,
                 const std::set<std::string>& holders, std::optional<std::uint64_t> ranks) {
  if (!root.empty()) check_distcp(report, root, names);
  std::map<std::string, Family> families = families_of(names, holders, rank_in);
  if (families.empty() && ranks && *ranks > 1) {
    families = families_of(names, holders, last_number_in);
    if (families.empty()) check_gathered(report, root, holders, *ranks);
  }
  for (const auto& [name, family] : families) {
    const fs::path pattern = fs::path(root) / name;
    const bool is_certain = prospect_of(family.holder) == Prospect::certain;
    std::optional<std::uint64_t> expected = ranks;
    if (!expected && is_certain) expected = trainer_ranks(pattern.parent_path());
    const std::uint64_t last = *family.ranks.rbegin();
    // The metadata has told; and a lone lora_rank_8.pt is not the last of nine.
    if (!expected && !is_certain && (is_distcp(family.holder) || 2 * family.ranks.size() <= last))
      continue;
    check_count(report, pattern, family.ranks, expected);
    if (!family.stateless.empty() && !is_distcp(family.stateless))
      complain(report, pattern, printable(family.stateless) + " has no state, though others do");
  }
}

void check_steps(RankReport& report, const std::string& root, const std::set<std::string>& folders,
                 const std::set<std::string>& holders) {
  std::set<std::string> whole, kinds;
  for (const std::string& name : holders) {
    kinds.insert(without_numbers(*whole.insert(step_of(name).folder).first));
  }
  for (const std::string& name : folders) {
    const std::string folder = step_of(name).folder;
    if (!folder.empty() && !whole.contains(folder) && kinds.contains(without_numbers(folder)))
      complain(report, fs::path(root) / folder, "it has no state, though other steps do");
  }
}

bool is_idle_distcp(const std::string& path) {
  std::error_code error;
  if (!is_distcp(path) || fs::file_size(path, error) != 0) return false;
  const auto files = distcp_files_of(fs::path(path).parent_path());
  return files && !files->contains(fs::path(path).filename());
}

std::vector<Paths> find_copies(const std::vector<Paths>& steps) {
  std::map<std::string, Paths, decltype(&has_lesser_bytes)> groups(has_lesser_bytes);
  std::map<std::string, const Paths*> likes;
  for (const Paths& step : steps) {
    for (const std::string& path : step) {
      Paths& group = groups[path];
      group.push_back(path);
      likes[path] = &group;
    }
  }
  std::set<Paths> copies, repeats;
  for (const Paths& step : steps) {
    std::map<const Paths*, Paths> within;
    std::map<std::string, std::vector<const Paths*>> families;
    for (const std::string& path : step) {
      within[likes[path]].push_back(path);
      if (const auto cut = rank_in(path))
        families[cut->before + "*" + cut->after].push_back(likes[path]);
    }
    for (const auto& [all, here] : within) {
      if (here.size() > 1) copies.insert(here);
    }
    // Where nothing is drawn, all ranks repeat another step. Suspect those beyond the median.
    for (auto& [pattern, ranks] : families) {
      std::ranges::sort(ranks, {}, &Paths::size);
      const std::size_t usual = ranks[(ranks.size() - 1) / 2]->size();
      for (const Paths* all : ranks) {
        if (within[all].size() == 1 && all->size() > usual) repeats.insert(*all);
      }
    }
  }
  std::set<const Paths*> reported;
  for (const Paths& group : copies) reported.insert(likes[group[0]]);
  for (const auto& [first, group] : groups) {
    if (reported.contains(&group)) continue;
    std::set<std::uint64_t> ranks;
    for (const std::string& path : group) {
      if (const auto cut = rank_in(path)) ranks.insert(cut->number);
    }
    if (ranks.size() > 1) {
      copies.insert(group);
    } else if (repeats.contains(group)) {
      warn(printable(join(group)) +
           " have the same bytes, though other ranks moved on: this rank drew nothing in between, "
           "or its file was copied");
    }
  }
  return {copies.begin(), copies.end()};
}

}  // namespace twistate::cli
