// The calls for binary checkpoints.
#include "c_api/boundary.h"
#include "c_api/checkpoint_handles.h"
#include "c_api/stream_rows.h"

using namespace twistate::c_api;
using twistate::ElementType, twistate::Rows;
using twistate::detail::bare_state;

namespace {

static_assert(TWISTATE_TYPE_MT19937_64 == static_cast<int>(ElementType::mt19937_64));

template <class Handle>
auto& writer_of(Handle* writer) {
  return given(writer, "writer")->writer;
}

const twistate::CheckpointReader& reader_of(const twistate_reader* reader) {
  return given(reader, "reader")->reader;
}

template <class CState>
void add_states(twistate_writer* writer, const char* name, const void* data,
                const twistate::Shape& shape) {
  if (shape.size() != 1) refuse("dimensions", "must be 1 for an array of streams");
  const auto states = array_of(static_cast<const CState*>(data), shape[0], "data");
  writer_of(writer).add_streams(name, states.size(),
                                [states](std::size_t i) { return read_state(&states[i]); });
}

template <class Handle>
twistate_status add_engines(twistate_writer* writer, const char* name, Handle* const* engines,
                            std::size_t count) {
  return guard([&] {
    const auto all = array_of(engines, count, "engines");
    writer_of(writer).add_streams(given(name, "name"), count, [all](std::size_t i) {
      return given(all[i], "engines")->engine.snapshot();
    });
  });
}

void read_rows(const twistate_reader* reader, const char* name, Rows rows,
               twistate_element_type type, void* data, std::size_t count) {
  if (!read_states(reader_of(reader), name, rows, type, data, count))
    reader_of(reader).read(name, rows, static_cast<ElementType>(type), data, count);
}

template <class Item>
void give_list(const std::vector<Item>& list, const Item** items, const char* items_name,
               std::size_t* count, const char* count_name) {
  given(count, count_name);
  *given(items, items_name) = list.data();
  *count = list.size();
}

}  // namespace

twistate_status twistate_writer_create(twistate_writer** writer) {
  return create(writer, "writer", [] { return twistate::CheckpointWriter(); });
}

void twistate_writer_destroy(twistate_writer* writer) { delete writer; }

twistate_status twistate_writer_add_stream(twistate_writer* writer, const char* name,
                                           const twistate_state* state) {
  return guard([&] { writer_of(writer).add_stream(given(name, "name"), read_state(state)); });
}

twistate_status twistate_writer_add_stream64(twistate_writer* writer, const char* name,
                                             const twistate_state64* state) {
  return guard([&] { writer_of(writer).add_stream(given(name, "name"), read_state(state)); });
}

twistate_status twistate_writer_add_array(twistate_writer* writer, const char* name,
                                          twistate_element_type type, const void* data,
                                          const uint64_t* shape, size_t dimensions) {
  return guard([&] {
    given(name, "name");
    const auto lengths = array_of(shape, dimensions, "shape");
    const twistate::ArrayInfo info{static_cast<ElementType>(type),
                                   {lengths.begin(), lengths.end()}};
    if (type == TWISTATE_TYPE_MT19937) {
      add_states<twistate_state>(writer, name, data, info.shape);
    } else if (type == TWISTATE_TYPE_MT19937_64) {
      add_states<twistate_state64>(writer, name, data, info.shape);
    } else {
      writer_of(writer).add_array(name, info, data, info.elements());
    }
  });
}

twistate_status twistate_writer_add_engines(twistate_writer* writer, const char* name,
                                            twistate_engine* const* engines, size_t count) {
  return add_engines(writer, name, engines, count);
}

twistate_status twistate_writer_add_engines64(twistate_writer* writer, const char* name,
                                              twistate_engine64* const* engines, size_t count) {
  return add_engines(writer, name, engines, count);
}

twistate_status twistate_writer_set_user_json(twistate_writer* writer, const char* json) {
  return guard([&] { writer_of(writer).set_user_json(given(json, "json")); });
}

twistate_status twistate_writer_set_label(twistate_writer* writer, const char* key,
                                          const char* value) {
  return guard([&] { writer_of(writer).set_label(given(key, "key"), given(value, "value")); });
}

twistate_status twistate_writer_save(const twistate_writer* writer, const char* path) {
  return guard([&] { writer_of(writer).save(given(path, "path")); });
}

twistate_status twistate_writer_save_allow_loss(const twistate_writer* writer, const char* path) {
  return guard([&] { writer_of(writer).save(given(path, "path"), {.allow_loss = true}); });
}

twistate_status twistate_reader_open(twistate_reader** reader, const char* path) {
  return create(reader, "reader", [&] { return twistate::CheckpointReader(given(path, "path")); });
}

void twistate_reader_destroy(twistate_reader* reader) { delete reader; }

twistate_status twistate_reader_verify(const twistate_reader* reader) {
  return guard([&] { reader_of(reader).verify(); });
}

twistate_status twistate_reader_user_json(const twistate_reader* reader, const char** json) {
  return guard([&] { *given(json, "json") = reader_of(reader).user_json().c_str(); });
}

twistate_status twistate_reader_label(const twistate_reader* reader, const char* key,
                                      const char** value) {
  return guard([&] {
    const twistate::Labels& labels = reader_of(reader).labels();
    const auto found = labels.find(given(key, "key"));
    *given(value, "value") = found == labels.end() ? "" : found->second.c_str();
  });
}

twistate_status twistate_reader_stream_names(const twistate_reader* reader,
                                             const char* const** names, size_t* count) {
  return guard(
      [&] { give_list(given(reader, "reader")->stream_names, names, "names", count, "count"); });
}

twistate_status twistate_reader_array_names(const twistate_reader* reader,
                                            const char* const** names, size_t* count) {
  return guard(
      [&] { give_list(given(reader, "reader")->array_names, names, "names", count, "count"); });
}

twistate_status twistate_reader_stream(const twistate_reader* reader, const char* name,
                                       twistate_state* state) {
  return guard(
      [&] { write_state(bare_state(reader_of(reader).stream(given(name, "name"))), state); });
}

twistate_status twistate_reader_stream64(const twistate_reader* reader, const char* name,
                                         twistate_state64* state) {
  return guard([&] { write_state(reader_of(reader).stream64(given(name, "name")).state, state); });
}

twistate_status twistate_reader_array(const twistate_reader* reader, const char* name,
                                      twistate_element_type* type, const uint64_t** shape,
                                      size_t* dimensions) {
  return guard([&] {
    const twistate::ArrayInfo& array = reader_of(reader).array(given(name, "name"));
    given(type, "type");
    give_list(array.shape, shape, "shape", dimensions, "dimensions");
    *type = static_cast<twistate_element_type>(array.type);
  });
}

twistate_status twistate_reader_read(const twistate_reader* reader, const char* name,
                                     twistate_element_type type, void* data, size_t count) {
  return guard([&] {
    const Rows all{0, reader_of(reader).array(given(name, "name")).rows()};
    read_rows(reader, name, all, type, data, count);
  });
}

twistate_status twistate_reader_read_rows(const twistate_reader* reader, const char* name,
                                          uint64_t first_row, uint64_t rows,
                                          twistate_element_type type, void* data, size_t count) {
  return guard([&] {
    read_rows(reader, given(name, "name"), {first_row, rows}, type, data, count);
  });
}

twistate_status twistate_reader_read_engines(const twistate_reader* reader, const char* name,
                                             uint64_t first_row, twistate_engine* const* engines,
                                             size_t count) {
  return guard([&] { read_engines(reader_of(reader), name, {first_row, count}, engines); });
}

twistate_status twistate_reader_read_engines64(const twistate_reader* reader, const char* name,
                                               uint64_t first_row,
                                               twistate_engine64* const* engines, size_t count) {
  return guard([&] { read_engines(reader_of(reader), name, {first_row, count}, engines); });
}
