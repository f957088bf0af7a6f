// Ranks may see the folder change at different times, so only rank 0 lists it, and tells the rest.
#include "twistate/series.h"

#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/hex.h"
#include "files/descriptor.h"
#include "files/series_folder.h"
#include "files/series_ranks.h"
#include "files/series_step.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

using nlohmann::json;

json as_message(const Save& save) { return {save.step, save.attempt, save.shards}; }
Save save_in(const json& message) { return {message.at(0), message.at(1), message.at(2)}; }

// What all ranks know of a save once each has checked its share.
struct Verdict {
  std::string fault{};  // empty if it is whole
  std::vector<ShardArrays> arrays{};
};

}  // namespace

// One rank's part in a series.
class Series::Member {
 public:
  Member(const std::string& folder, const SeriesOptions& options)
      : folder_(folder), keep_(options.keep), ranks_(options.ranks) {
    naming_file(folder, [&] {
      require(keep_ >= 1, "a series must keep at least 1 step");
      check_ranks(ranks_);
    });
  }

  void save(std::uint64_t step, const CheckpointWriter& checkpoint) {
    Listing listing = list_together(concat("saves step ", step));
    refuse_to_go_back(step, listing);
    const json plan = on_first_rank(ranks_, [&] { return prepare(step, listing); });
    write(save_in(plan.at("save")), plan.at("run"), checkpoint);
    on_every_rank(ranks_, [&] {
      remove_marks(folder_, listing.marks);
      for (const json& message : plan.at("outdated")) remove_share(save_in(message));
      return json();
    });
  }

  std::optional<SavedStep> resume(const OnSkip& on_skip, std::optional<std::uint64_t> latest) {
    const Listing listing = list_together(latest ? concat("resumes up to ", *latest) : "resumes");
    std::vector<SkippedStep> skipped;
    std::optional<SavedStep> found;
    bool has_steps = false;
    for (std::size_t i = 0; !found; ++i) {
      const std::optional<ListedSave> listed = tell(listing, i);
      if (!listed) break;
      has_steps |= !listed->is_false_start;
      if (latest && listed->save.step > *latest) continue;
      Verdict verdict = examine(*listed);
      if (verdict.fault.empty()) {
        found = SavedStep(std::make_shared<const SavedStep::Index>(
            SavedStep::Index{folder_, listed->save, std::move(verdict.arrays)}));
      } else {
        skipped.push_back({listed->save.step, verdict.fault});
      }
    }
    on_every_rank(ranks_, [&] {
      require(on_skip != nullptr, "resume needs a function that hears of skipped steps");
      for (const SkippedStep& step : skipped) on_skip(step);
      return json();
    });
    if (found || !has_steps) return found;
    if (skipped.empty()) {
      fail(ErrorCode::not_found, printable(folder_), ": it has no step up to ", latest.value_or(0));
    }
    fail(ErrorCode::invalid_format, printable(folder_), ": no step ",
         latest ? concat("up to ", *latest, " ") : "", "is whole; of step ", skipped[0].step, ", ",
         skipped[0].reason, latest ? "" : ". To start afresh, move the folder away");
  }

 private:
  // Only rank 0's has anything in it.
  [[nodiscard]] Listing list_together(const std::string& intent) const {
    Listing listing;
    const std::vector<json> intents = on_every_rank(ranks_, [&] {
      if (ranks_.rank == 0) listing = list_series(folder_);
      return json(intent);
    });
    for (std::size_t rank = 1; rank < intents.size(); ++rank) {
      require(intents[rank] == intents[0], printable(folder_), ": rank 0 ",
              intents[0].get<std::string>(), ", but rank ", rank, " ",
              intents[rank].get<std::string>());
    }
    return listing;
  }

  // Entry `i` of rank 0's listing, if it has that many.
  [[nodiscard]] std::optional<ListedSave> tell(const Listing& listing, std::size_t i) const {
    const json entry = on_first_rank(ranks_, [&] {
      if (i >= listing.saves.size()) return json();
      const auto& [save, missing, is_false_start] = listing.saves[i];
      return json::array({as_message(save), missing, is_false_start});
    });
    if (entry.is_null()) return std::nullopt;
    return ListedSave{save_in(entry.at(0)), entry.at(1), entry.at(2)};
  }

  // Cuts each shard into as many parts as there are ranks, and deals all the parts out in order.
  // Gives the header of each shard that starts among this rank's.
  [[nodiscard]] json verify_share(const Save& save) const {
    const auto parts = static_cast<std::uint64_t>(ranks_.count);
    json headers = json::array();
    for (Rows left = ranks_.share(parts * static_cast<std::uint64_t>(save.shards));
         left.count != 0;) {
      const auto index = static_cast<int>(left.first / parts);
      const Rows own{left.first % parts, std::min(left.count, parts - left.first % parts)};
      left = {left.first + own.count, left.count - own.count};
      const std::string path = save.path(folder_, index);
      const CheckpointReader shard(path);
      if (label_of(shard, name_label) != save.name(index)) {
        fail(ErrorCode::invalid_format, printable(path), " was not saved under that name");
      }
      detail::verify_parts(shard, own, parts);
      if (own.first != 0) continue;
      json arrays = json::array();
      for (const auto& [name, array] : shard.arrays())
        arrays.push_back(json::array({name, array.type, array.shape}));
      headers.push_back({{"run", label_of(shard, run_label)}, {"arrays", std::move(arrays)}});
    }
    return headers;
  }

  [[nodiscard]] Verdict judge(const Save& save) const {
    const std::vector<json> shares = on_every_rank(ranks_, [&] {
      try {
        return verify_share(save);
      } catch (const Error& error) {
        const ErrorCode code = error.code();
        if (code == ErrorCode::invalid_format || code == ErrorCode::invalid_state)
          return json(error.what());
        // To skip it would be to save over it later. Rank 0 saw a file that is not found.
        fail(code == ErrorCode::not_found ? ErrorCode::io : code, error.what(), ". Step ",
             save.step,
             " may be whole, so it is not skipped; to do without it, move its files away");
      }
    });
    Verdict verdict;
    for (const json& share : shares) {
      if (share.is_string()) return {.fault = share};
      for (const json& header : share) {
        if (header.at("run") != shares[0].at(0).at("run")) {
          const std::string path = save.path(folder_, static_cast<int>(verdict.arrays.size()));
          return {.fault = concat(printable(path), " is not of the same run as shard 0")};
        }
        ShardArrays& arrays = verdict.arrays.emplace_back();
        for (const json& array : header.at("arrays"))
          arrays[array.at(0).get<std::string>()] = {array.at(1), array.at(2).get<Shape>()};
      }
    }
    return verdict;
  }

  Verdict examine(const ListedSave& listed) {
    Verdict verdict = listed.missing.empty() ? judge(listed.save) : Verdict{listed.missing};
    if (verdict.fault.empty()) {
      faulty_.erase(listed.save);
    } else {
      faulty_.insert(listed.save);
    }
    return verdict;
  }

  // A job that forgot to resume would save steps that no resume takes.
  void refuse_to_go_back(std::uint64_t step, const Listing& listing) {
    for (std::size_t i = 0;; ++i) {
      const std::optional<ListedSave> listed = tell(listing, i);
      if (!listed || listed->save.step <= step) return;
      if (!faulty_.contains(listed->save) && examine(*listed).fault.empty()) {
        fail(ErrorCode::would_lose_data, printable(folder_), ": cannot save step ", step,
             ", since the later step ", listed->save.step,
             " is whole; resume from it, move it away, or use another folder");
      }
    }
  }

  // Names the new save, and those that can go once it is whole. Adds its mark, if it needs one.
  [[nodiscard]] json prepare(std::uint64_t step, Listing& listing) const {
    make_folder(folder_);
    for (const std::string& path : listing.unfinished) ::unlink(path.c_str());
    Save next{.step = step, .attempt = 1, .shards = ranks_.count};
    json outdated = json::array();
    std::set<std::uint64_t> kept = {step};
    bool is_first = true;
    for (const auto& [save, missing, is_false_start] : listing.saves) {
      is_first &= is_false_start;
      if (save.step > step) continue;
      if (save.step == step) next.attempt = std::max(next.attempt, save.attempt + 1);
      if (save.step == step || (kept.size() == keep_ && !kept.contains(save.step))) {
        outdated.push_back(as_message(save));
      } else if (missing.empty() && !faulty_.contains(save)) {
        kept.insert(save.step);
      }
    }
    if (is_first && ranks_.count > 1) listing.marks.push_back(mark_as_first(folder_, next));
    // A lone shard has none to be mixed with, and so its bytes can repeat from run to run.
    const std::string run = ranks_.count == 1 ? "" : hex_digits(seed_from_os());
    return {{"save", as_message(next)}, {"run", run}, {"outdated", std::move(outdated)}};
  }

  void write(const Save& save, const std::string& run, const CheckpointWriter& checkpoint) {
    const std::string path = save.path(folder_, ranks_.rank);
    bool is_written = false;
    try {
      on_every_rank(ranks_, [&] {
        CheckpointWriter shard = checkpoint;
        shard.set_label(name_label, save.name(ranks_.rank));
        shard.set_label(run_label, run);
        shard.save(path);
        is_written = true;
        return json();
      });
    } catch (...) {
      if (is_written) ::unlink(path.c_str());
      throw;
    }
    faulty_.erase(save);
    // From here on the shard stays: a rank that gets through this round may remove older steps.
    on_every_rank(ranks_, [&] {
      const std::string next = save.path(folder_, (ranks_.rank + 1) % ranks_.count);
      if (::access(next.c_str(), F_OK) != 0) {
        fail_with_errno(concat(printable(next), ": all ranks must share the folder, but rank ",
                               ranks_.rank, " cannot see this shard"));
      }
      return json();
    });
  }

  void remove_share(const Save& save) const {
    for (int shard = ranks_.rank; shard < save.shards; shard += ranks_.count)
      remove_shard(folder_, save, shard);
  }

  std::string folder_;
  std::size_t keep_;
  Ranks ranks_;
  std::set<Save> faulty_;  // the same on every rank
};

Series::Series(const std::string& folder, const SeriesOptions& options)
    : member_(std::make_unique<Member>(folder, options)) {}
Series::~Series() = default;
Series::Series(const Series& other) : member_(std::make_unique<Member>(*other.member_)) {}

Series& Series::operator=(const Series& other) {
  if (this != &other) *member_ = *other.member_;
  return *this;
}

void Series::save(std::uint64_t step, const CheckpointWriter& checkpoint) {
  member_->save(step, checkpoint);
}

std::optional<SavedStep> Series::resume(const OnSkip& on_skip,
                                        std::optional<std::uint64_t> latest) {
  return member_->resume(on_skip, latest);
}

}  // namespace twistate
