/* Binary checkpoints from C (C99): the calls of binary_checkpoint.h, which states their contracts,
 * under the rules of c_api.h. Unlike other calls, a read that meets damage may have overwritten a
 * part of its output. */
#pragma once

#include "twistate/c_api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef int twistate_element_type;

enum {
  TWISTATE_TYPE_BOOL = 0, /* one byte */
  TWISTATE_TYPE_INT8 = 1,
  TWISTATE_TYPE_UINT8 = 2,
  TWISTATE_TYPE_INT16 = 3,
  TWISTATE_TYPE_UINT16 = 4,
  TWISTATE_TYPE_INT32 = 5,
  TWISTATE_TYPE_UINT32 = 6,
  TWISTATE_TYPE_INT64 = 7,
  TWISTATE_TYPE_UINT64 = 8,
  TWISTATE_TYPE_FLOAT16 = 9,
  TWISTATE_TYPE_FLOAT32 = 10,
  TWISTATE_TYPE_FLOAT64 = 11,
  TWISTATE_TYPE_COMPLEX64 = 12,
  TWISTATE_TYPE_COMPLEX128 = 13,
  TWISTATE_TYPE_BOOKMARK = 14,  /* twistate_bookmark */
  TWISTATE_TYPE_MT19937 = 15,   /* twistate_state */
  TWISTATE_TYPE_MT19937_64 = 16 /* twistate_state64 */
};

/* The position `words` on from the stream keyed with `seed` and that one id. An engine that has
 * lost count, as engine.h describes, has none: TWISTATE_ERROR_WOULD_LOSE_DATA. */

typedef struct twistate_bookmark {
  uint64_t seed;
  uint64_t id;
  uint64_t words;
} twistate_bookmark;

TWISTATE_API twistate_status twistate_engine_from_bookmark(twistate_engine** rng,
                                                           const twistate_bookmark* bookmark);
TWISTATE_API twistate_status twistate_engine64_from_bookmark(twistate_engine64** rng,
                                                             const twistate_bookmark* bookmark);
TWISTATE_API twistate_status twistate_engine_bookmark(const twistate_engine* rng,
                                                      twistate_bookmark* bookmark);
TWISTATE_API twistate_status twistate_engine64_bookmark(const twistate_engine64* rng,
                                                        twistate_bookmark* bookmark);

/* Writing. A stream is copied when it is added. Arrays are read at each save, so they must outlive
 * it. */

typedef struct twistate_writer twistate_writer;

TWISTATE_API twistate_status twistate_writer_create(twistate_writer** writer);
TWISTATE_API void twistate_writer_destroy(twistate_writer* writer);

TWISTATE_API twistate_status twistate_writer_add_stream(twistate_writer* writer, const char* name,
                                                        const twistate_state* state);
TWISTATE_API twistate_status twistate_writer_add_stream64(twistate_writer* writer, const char* name,
                                                          const twistate_state64* state);

/* `shape` has `dimensions` lengths, in row-major order. */
TWISTATE_API twistate_status twistate_writer_add_array(twistate_writer* writer, const char* name,
                                                       twistate_element_type type, const void* data,
                                                       const uint64_t* shape, size_t dimensions);

/* An array of streams, taken from engines. */
TWISTATE_API twistate_status twistate_writer_add_engines(twistate_writer* writer, const char* name,
                                                         twistate_engine* const* engines,
                                                         size_t count);
TWISTATE_API twistate_status twistate_writer_add_engines64(twistate_writer* writer,
                                                           const char* name,
                                                           twistate_engine64* const* engines,
                                                           size_t count);

TWISTATE_API twistate_status twistate_writer_set_user_json(twistate_writer* writer,
                                                           const char* json);
TWISTATE_API twistate_status twistate_writer_set_label(twistate_writer* writer, const char* key,
                                                       const char* value);

/* Replaces the file whole or not at all. */
TWISTATE_API twistate_status twistate_writer_save(const twistate_writer* writer, const char* path);
TWISTATE_API twistate_status twistate_writer_save_allow_loss(const twistate_writer* writer,
                                                             const char* path);

/* Reading. Texts and shapes live as long as their reader, which threads may share. A stream with a
 * spare normal or R's old sample kind is TWISTATE_ERROR_WOULD_LOSE_DATA. */

typedef struct twistate_reader twistate_reader;

TWISTATE_API twistate_status twistate_reader_open(twistate_reader** reader, const char* path);
TWISTATE_API void twistate_reader_destroy(twistate_reader* reader);

/* Reads all of the file, and fails if any of it is damaged. */
TWISTATE_API twistate_status twistate_reader_verify(const twistate_reader* reader);

/* Empty if there is none. */
TWISTATE_API twistate_status twistate_reader_user_json(const twistate_reader* reader,
                                                       const char** json);
TWISTATE_API twistate_status twistate_reader_label(const twistate_reader* reader, const char* key,
                                                   const char** value);

/* In order, and without the streams of arrays. */
TWISTATE_API twistate_status twistate_reader_stream_names(const twistate_reader* reader,
                                                          const char* const** names, size_t* count);
TWISTATE_API twistate_status twistate_reader_array_names(const twistate_reader* reader,
                                                         const char* const** names, size_t* count);

/* These take "agents/17" too. */
TWISTATE_API twistate_status twistate_reader_stream(const twistate_reader* reader, const char* name,
                                                    twistate_state* state);
TWISTATE_API twistate_status twistate_reader_stream64(const twistate_reader* reader,
                                                      const char* name, twistate_state64* state);

TWISTATE_API twistate_status twistate_reader_array(const twistate_reader* reader, const char* name,
                                                   twistate_element_type* type,
                                                   const uint64_t** shape, size_t* dimensions);

/* Reads the whole array, which must have that type and `count` elements. */
TWISTATE_API twistate_status twistate_reader_read(const twistate_reader* reader, const char* name,
                                                  twistate_element_type type, void* data,
                                                  size_t count);
/* The same for a range of the first dimension, which must have `count` elements. */
TWISTATE_API twistate_status twistate_reader_read_rows(const twistate_reader* reader,
                                                       const char* name, uint64_t first_row,
                                                       uint64_t rows, twistate_element_type type,
                                                       void* data, size_t count);

/* Restores `count` engines from an array of streams. */
TWISTATE_API twistate_status twistate_reader_read_engines(const twistate_reader* reader,
                                                          const char* name, uint64_t first_row,
                                                          twistate_engine* const* engines,
                                                          size_t count);
TWISTATE_API twistate_status twistate_reader_read_engines64(const twistate_reader* reader,
                                                            const char* name, uint64_t first_row,
                                                            twistate_engine64* const* engines,
                                                            size_t count);

#ifdef __cplusplus
}
#endif
