// The calls for a series of checkpoints.
#include "twistate/series.h"

#include "c_api/boundary.h"
#include "c_api/checkpoint_handles.h"
#include "c_api/stream_rows.h"
#include "twistate/c_series.h"

using namespace twistate::c_api;
using twistate::Error, twistate::ErrorCode, twistate::SavedStep;

struct twistate_series {
  twistate::Series series;
};

struct twistate_step {
  SavedStep saved;
};

namespace {

// By twistate_element_type, for those that are no stream.
constexpr std::size_t element_sizes[] = {1, 1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8, 8, 16, 24};
static_assert(std::size(element_sizes) == TWISTATE_TYPE_MT19937 && sizeof(twistate_bookmark) == 24);

twistate::Ranks read_ranks(const twistate_ranks* ranks) {
  if (ranks == nullptr) return {};
  if (ranks->all_gather == nullptr) return {ranks->rank, ranks->count};
  return {ranks->rank, ranks->count,
          [own = *ranks](const void* mine, void* all, std::size_t bytes) {
            if (own.all_gather(mine, all, bytes, own.context) != 0)
              throw Error(ErrorCode::io, "all_gather failed");
          }};
}

const SavedStep& step_of(const twistate_step* saved) { return given(saved, "saved")->saved; }

}  // namespace

twistate_status twistate_ranks_share(const twistate_ranks* ranks, uint64_t total_rows,
                                     uint64_t* first_row, uint64_t* rows) {
  return guard([&] {
    given(rows, "rows");
    const twistate::Rows share = read_ranks(ranks).share(total_rows);
    *given(first_row, "first_row") = share.first;
    *rows = share.count;
  });
}

twistate_status twistate_series_create(twistate_series** series, const char* folder, size_t keep,
                                       const twistate_ranks* ranks) {
  return create(series, "series", [&] {
    return twistate::Series(given(folder, "folder"), {keep, read_ranks(ranks)});
  });
}

void twistate_series_destroy(twistate_series* series) { delete series; }

twistate_status twistate_series_save(twistate_series* series, uint64_t step,
                                     const twistate_writer* writer) {
  return guard(
      [&] { given(series, "series")->series.save(step, given(writer, "writer")->writer); });
}

twistate_status twistate_series_resume(twistate_step** saved, twistate_series* series,
                                       void (*on_skip)(uint64_t, const char*, void*), void* context,
                                       uint64_t latest) {
  return guard([&] {
    given(saved, "saved");
    twistate::Series::OnSkip tell;  // if it stays empty, all ranks fail together
    if (on_skip != nullptr) {
      tell = [&](const auto& skipped) { on_skip(skipped.step, skipped.reason.c_str(), context); };
    }
    const auto found =
        given(series, "series")
            ->series.resume(tell, latest == UINT64_MAX ? std::nullopt : std::optional(latest));
    *saved = found ? new twistate_step{*found} : nullptr;
  });
}

void twistate_step_destroy(twistate_step* saved) { delete saved; }

twistate_status twistate_step_info(const twistate_step* saved, uint64_t* step, int* shards) {
  return guard([&] {
    given(shards, "shards");
    *given(step, "step") = step_of(saved).step();
    *shards = step_of(saved).shards();
  });
}

twistate_status twistate_step_shard(twistate_reader** reader, const twistate_step* saved,
                                    int shard) {
  return create(reader, "reader", [&] { return step_of(saved).shard(shard); });
}

twistate_status twistate_step_rows(const twistate_step* saved, const char* name, uint64_t* rows) {
  return guard([&] { *given(rows, "rows") = step_of(saved).array(given(name, "name")).rows(); });
}

twistate_status twistate_step_read_rows(const twistate_step* saved, const char* name,
                                        uint64_t first_row, uint64_t rows,
                                        twistate_element_type type, void* data, size_t count) {
  return guard([&] {
    const SavedStep& step = step_of(saved);
    if (read_states(step, given(name, "name"), {first_row, rows}, type, data, count)) return;
    const auto element = static_cast<twistate::ElementType>(type);
    const auto pieces = twistate::detail::pieces_of(step, name, {first_row, rows}, element, count);
    char* next = array_of(static_cast<char*>(data), count, "data").data();
    for (const auto& piece : pieces) {
      step.shard(piece.shard).read(name, piece.rows, element, next, piece.elements);
      next += piece.elements * element_sizes[type];
    }
  });
}

twistate_status twistate_step_read_engines(const twistate_step* saved, const char* name,
                                           uint64_t first_row, twistate_engine* const* engines,
                                           size_t count) {
  return guard([&] { read_engines(step_of(saved), name, {first_row, count}, engines); });
}

twistate_status twistate_step_read_engines64(const twistate_step* saved, const char* name,
                                             uint64_t first_row, twistate_engine64* const* engines,
                                             size_t count) {
  return guard([&] { read_engines(step_of(saved), name, {first_row, count}, engines); });
}
