#include "formats/repair/plan.h"

#include "base/naming.h"
#include "formats/checkpoint/layout.h"
#include "formats/pick.h"
#include "formats/read.h"
#include "formats/repair/repair.h"
#include "twistate/dialects.h"

namespace twistate {
namespace {

template <class Call>
void naming_change(std::string_view stream, const Call& call) {
  naming(concat("stream ", quote(stream), " cannot be changed in place: "), call);
}

std::size_t index_of_stream(const Findings& found, std::string_view stream) {
  std::vector<std::size_t> matches;
  for (std::size_t i = 0; i < found.named.size(); ++i) {
    const auto& [name, finding] = found.named[i];
    if (finding.snapshot && (stream.empty() || name == stream)) matches.push_back(i);
  }
  if (matches.size() == 1) return matches[0];
  pick<Snapshot>(contents_of(found, both_engines), stream, "");  // for its account of what there is
  fail(ErrorCode::not_found, "there is no stream ", quote(stream));
}

bool is_numpy(Dialect dialect) {
  return dialect == Dialect::numpy || dialect == Dialect::numpy_generator;
}

// Only our own forms record a dialect, and within a pickle it is that of an object's class.
Snapshot fitted(Snapshot to, const Finding& place, bool allow_loss) {
  const bool is_ours = place.form == Format::json || place.form == Format::portable ||
                       place.form == Format::safetensors;
  if (is_ours && !place.is_enclosed) return to;
  const Snapshot& old = std::get<Snapshot>(*place.snapshot);
  const Dialect dialect = old.dialect;
  const DialectInfo& info = dialect_info(dialect);
  const auto lose = [&](bool is_lost, std::string_view what) {
    if (!is_lost || allow_loss) return;
    fail(ErrorCode::would_lose_data, "it is a ", info.name, " state, which cannot hold ", what,
         "; allow the loss (--allow-loss) to put only what it can");
  };
  lose(to.dialect != dialect && to.dialect != Dialect::native &&
           !(is_numpy(to.dialect) && is_numpy(dialect)),
       concat("the dialect ", to_string(to.dialect)));
  lose(to.spare_normal && !info.holds_spare_normal, "the spare normal");
  if (to.dialect != dialect) to.sample_kind = old.sample_kind;
  to.dialect = dialect;
  if (!info.holds_spare_normal) to.spare_normal.reset();
  if (!info.holds_spare_normal_float32) to.spare_normal_float32.reset();
  return to;
}

bool is_same(const EitherSnapshot& a, const EitherSnapshot& b) {
  const Snapshot* narrow = std::get_if<Snapshot>(&a);
  return a == b && (!narrow || narrow->dialect == std::get<Snapshot>(b).dialect);
}

bool is_same(const Finding& a, const Finding& b) {
  return a.kind == b.kind && a.form == b.form && a.other == b.other && a.digest == b.digest &&
         (!a.snapshot || is_same(*a.snapshot, *b.snapshot));
}

}  // namespace

RepairPlan::RepairPlan(const ByteSource& file, std::string_view stream,
                       std::optional<Format> format, bool allow_loss, const Change& change)
    : stream_(stream), format_(format), before_(read(file)) {
  std::vector<std::string> paths;
  paths.reserve(before_.named.size());
  for (const auto& entry : before_.named) paths.push_back(entry.first);
  make_names_unique(before_);
  index_ = index_of_stream(before_, stream);
  const Finding& old = before_.named[index_].second;
  naming_change(before_.named[index_].first, [&] {
    if (!before_.compression.empty())
      refuse_edit("the file is compressed with ", before_.compression, "; unpack it first");
    to_ = change(*old.snapshot);
    if (to_.index() != old.snapshot->index()) {
      refuse_edit("it is ", to_.index() == 0 ? engine_title<Snapshot64> : engine_title<Snapshot>,
                  ", and the new state is of the other engine");
    }
    std::visit([](const auto& snapshot) { validate(snapshot); }, to_);
    Snapshot* const narrow = std::get_if<Snapshot>(&to_);
    if (narrow) *narrow = fitted(*narrow, old, allow_loss);
    try {
      splices_ = find_splices(file, paths[index_]);
    } catch (const Error& error) {
      // NumPy's tuple of three has no field for a spare normal, although its dialect has.
      if (error.code() != ErrorCode::would_lose_data || !allow_loss || !narrow) throw;
      narrow->spare_normal.reset();
      splices_ = find_splices(file, paths[index_]);
    }
  });
}

Findings RepairPlan::read(const ByteSource& file, const Repair* repair) const {
  Budget budget(file.size());
  budget.repair = repair;
  Input input(file, budget, format_);
  input.wanted_stream = stream_;
  Findings found = read_findings(input);
  if (repair != nullptr) patch_plain_states(found, input);
  withhold_doubtful_states(found);
  return found;
}

Splices RepairPlan::find_splices(const ByteSource& file, std::string_view path) const {
  if (checkpoint::is_ours(file.head(checkpoint::checksum_at)))
    return checkpoint_splices(file, path, to_);
  const auto& [name, old] = before_.named[index_];
  const Repair repair{file, path, *old.snapshot, to_};
  Findings found = read(file, &repair);
  make_names_unique(found);
  const std::shared_ptr<const Patch> patch = found.named[index_of_stream(found, name)].second.patch;
  if (!patch) refuse_edit("twistate does not write the form that it has there");
  if (patch->refusal) fail(patch->refusal->code(), patch->refusal->what());
  return patch->splices;
}

std::vector<std::string> RepairPlan::warnings() const {
  Findings told{.warnings = before_.warnings};
  for (std::size_t i = 0; i < before_.named.size(); ++i) {
    if (i == index_ || !before_.named[i].second.snapshot) told.named.push_back(before_.named[i]);
  }
  return contents_of(std::move(told), both_engines).warnings;
}

void RepairPlan::prove(const ByteSource& repaired) const {
  naming_change(before_.named[index_].first, [&] {
    Findings after = naming("the result would not open: ", [&] { return read(repaired); });
    make_names_unique(after);
    if (after.named.size() != before_.named.size() || after.format != before_.format ||
        after.user_json != before_.user_json || after.labels != before_.labels) {
      refuse_edit("other parts of the file would be read differently");
    }
    for (std::size_t i = 0; i < after.named.size(); ++i) {
      const auto& [name, was] = before_.named[i];
      const auto& [new_name, is] = after.named[i];
      if (i != index_ && (name != new_name || !is_same(was, is)))
        refuse_edit("it shares its bytes with ", quote(name), ", which would change too");
      if (i == index_ && (name != new_name || !is.snapshot || !is_same(*is.snapshot, to_)))
        refuse_edit("its place would not give the new state back");
    }
  });
}

}  // namespace twistate
