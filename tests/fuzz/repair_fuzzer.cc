// Repair in place, of any format: what is repaired opens with the new state, and with all else as
// it was. A mutated archive seldom passes its CRCs, so pickles and arrays are packed into one too.
#include "base/crc64.h"
#include "base/file_marks.h"
#include "formats/binary/pytorch.h"
#include "formats/io/archive.h"
#include "formats/read.h"
#include "formats/repair/plan.h"
#include "fuzz.h"
#include "mt/seeding.h"
#include "twistate/jump.h"

namespace twistate::test {
namespace {

std::string spliced(std::string_view file, const Splices& splices) {
  std::string result;
  std::uint64_t at = 0;
  for (const Splice& splice : splices) {
    demand(splice.offset >= at && splice.offset + splice.count <= file.size(),
           "splices are in order, and within the file");
    result.append(file.substr(at, splice.offset - at)).append(splice.bytes);
    at = splice.offset + splice.count;
  }
  return result.append(file.substr(at));
}

Contents opened(std::string_view file) {
  return decode(MemorySource(file), both_engines, Warnings::unheard);
}

template <class AnySnapshot>
void repair(std::string_view file, Contents expected, std::uint64_t choice) {
  auto& streams = streams_in<AnySnapshot>(expected);
  if (streams.empty()) return;
  auto& [name, wanted] = *std::next(streams.begin(), static_cast<int>(choice % streams.size()));
  wanted.state = advance(wanted.state, choice >> 53);
  if constexpr (!is_wide<AnySnapshot>) {
    // A spare normal that comes or goes changes the types of fields.
    if (choice >> 32 & 1 && wanted.dialect != Dialect::native)
      wanted.spare_normal = wanted.spare_normal ? std::nullopt : std::optional(-0.1);
  }
  std::string repaired;
  const bool is_done = succeeds([&, &name = name, &wanted = wanted] {
    const RepairPlan plan(MemorySource(file), name, std::nullopt, false,
                          [&](const EitherSnapshot& /*old*/) { return wanted; });
    repaired = spliced(file, plan.splices());
    plan.prove(MemorySource(repaired));
  });
  if (!is_done) return;

  Contents after;
  demand(succeeds([&] { after = opened(repaired); }), "a repaired file opens");
  demand_sound(after);
  demand(after.streams == expected.streams && after.streams64 == expected.streams64,
         "that stream has the new state, and no other has changed");
  demand(after.format == expected.format && after.others == expected.others &&
             after.user_json == expected.user_json && after.labels == expected.labels,
         "all else is as it was");
}

void repair_either(std::string_view file) {
  Contents contents;
  if (!succeeds([&] { contents = opened(file); })) return;
  const std::uint64_t choice = crc64(file);
  repair<Snapshot>(file, contents, choice);
  repair<Snapshot64>(file, contents, choice);
}

}  // namespace
}  // namespace twistate::test

void fuzz(std::string_view input) {
  using namespace twistate;
  test::repair_either(input);
  static const std::string state = write_pytorch({.state = state_from_seed(1)});
  if (looks_like_npy(input)) test::repair_either(write_archive({{"rng.npy", std::string(input)}}));
  if (!looks_like_pickle(input)) return;
  test::repair_either(write_archive(
      {{"a/data.pkl", std::string(input)}, {"a/data/0", state + state}, {"a/data/1", state}}));
}
