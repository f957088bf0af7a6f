/* A series of checkpoints from C (C99): the calls of series.h, which states their contracts, under
 * the rules of c_checkpoint.h. */
#pragma once

#include "twistate/c_checkpoint.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct twistate_ranks {
  int rank;
  int count;
  /* As MPI_Allgather of that many bytes. It returns 0 if it succeeds. */
  int (*all_gather)(const void* mine, void* all, size_t bytes, void* context);
  void* context;
} twistate_ranks;

/* This rank's `rows` from `first_row`, if `total_rows` are dealt out evenly and in order. Here and
 * below, `ranks` is null for one process. */
TWISTATE_API twistate_status twistate_ranks_share(const twistate_ranks* ranks, uint64_t total_rows,
                                                  uint64_t* first_row, uint64_t* rows);

typedef struct twistate_series twistate_series;
typedef struct twistate_step twistate_step;

TWISTATE_API twistate_status twistate_series_create(twistate_series** series, const char* folder,
                                                    size_t keep, const twistate_ranks* ranks);
TWISTATE_API void twistate_series_destroy(twistate_series* series);

TWISTATE_API twistate_status twistate_series_save(twistate_series* series, uint64_t step,
                                                  const twistate_writer* writer);

/* Sets `saved` to the newest whole step up to `latest`, which is UINT64_MAX for any, or to null if
 * no save ever finished. `on_skip` is required. It hears of every newer one, with `context`. */
TWISTATE_API twistate_status twistate_series_resume(twistate_step** saved, twistate_series* series,
                                                    void (*on_skip)(uint64_t step,
                                                                    const char* reason,
                                                                    void* context),
                                                    void* context, uint64_t latest);
TWISTATE_API void twistate_step_destroy(twistate_step* saved);

TWISTATE_API twistate_status twistate_step_info(const twistate_step* saved, uint64_t* step,
                                                int* shards);
/* Opens one rank's file. */
TWISTATE_API twistate_status twistate_step_shard(twistate_reader** reader,
                                                 const twistate_step* saved, int shard);

/* These take the shards' arrays as one, joined in the order of the ranks. */
TWISTATE_API twistate_status twistate_step_rows(const twistate_step* saved, const char* name,
                                                uint64_t* rows);
TWISTATE_API twistate_status twistate_step_read_rows(const twistate_step* saved, const char* name,
                                                     uint64_t first_row, uint64_t rows,
                                                     twistate_element_type type, void* data,
                                                     size_t count);
TWISTATE_API twistate_status twistate_step_read_engines(const twistate_step* saved,
                                                        const char* name, uint64_t first_row,
                                                        twistate_engine* const* engines,
                                                        size_t count);
TWISTATE_API twistate_status twistate_step_read_engines64(const twistate_step* saved,
                                                          const char* name, uint64_t first_row,
                                                          twistate_engine64* const* engines,
                                                          size_t count);

#ifdef __cplusplus
}
#endif
