// Files, portable bytes and checkpoints.
#include "twistate/files.h"

#include <cstring>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "c_api/boundary.h"
#include "twistate/formats.h"

using namespace twistate::c_api;

static_assert(TWISTATE_PORTABLE_SIZE == twistate::portable_size);

struct twistate_checkpoint {
  explicit twistate_checkpoint(twistate::Contents loaded) : contents(std::move(loaded)) {
    contents.lone_state = false;
    for (const auto& stream : contents.streams) names.push_back(stream.first.c_str());
  }

  twistate::Contents contents;
  std::vector<const char*> names;  // the keys of contents.streams, by index
};

namespace {

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

void write_without_loss(const twistate::Snapshot& snapshot, const std::string& origin,
                        twistate_state* state) {
  if (snapshot != twistate::Snapshot{snapshot.state}) {
    throw twistate::Error(twistate::ErrorCode::would_lose_data,
                          twistate::printable(origin) +
                              ": the stream has a spare normal or R's old sample kind, which a "
                              "twistate_state cannot hold");
  }
  write_state(snapshot.state, state);
}

}  // namespace

twistate_status twistate_save(const char* path, const twistate_state* state, const char* format) {
  return guard([&] {
    twistate::SaveOptions options;
    if (!or_empty(format).empty()) options.format = twistate::parse_format(format);
    twistate::save(given(path, "path"), read_state(state), options);
  });
}

twistate_status twistate_load(const char* path, twistate_state* state, const char* stream) {
  return guard([&] {
    given(state, "state");
    const std::string file = given(path, "path");
    write_without_loss(twistate::load_snapshot(file, or_empty(stream)), file, state);
  });
}

twistate_status twistate_to_bytes(const twistate_state* state, unsigned char* bytes) {
  return guard([&] {
    const twistate::PortableBytes portable = twistate::to_bytes({read_state(state)});
    std::memcpy(given(bytes, "bytes"), portable.data(), portable.size());
  });
}

twistate_status twistate_from_bytes(const unsigned char* bytes, size_t size,
                                    twistate_state* state) {
  return guard([&] {
    write_without_loss(twistate::from_bytes(std::as_bytes(array_of(bytes, size, "bytes"))),
                       "'bytes'", state);
  });
}

twistate_status twistate_checkpoint_create(twistate_checkpoint** checkpoint) {
  return create(checkpoint, "checkpoint", [] { return twistate::Contents{}; });
}

twistate_status twistate_checkpoint_load(twistate_checkpoint** checkpoint, const char* path) {
  return create(checkpoint, "checkpoint", [&] { return twistate::load(given(path, "path")); });
}

void twistate_checkpoint_destroy(twistate_checkpoint* checkpoint) { delete checkpoint; }

twistate_status twistate_checkpoint_save(const twistate_checkpoint* checkpoint, const char* path) {
  return guard(
      [&] { twistate::save(given(path, "path"), given(checkpoint, "checkpoint")->contents); });
}

twistate_status twistate_checkpoint_set_stream(twistate_checkpoint* checkpoint, const char* name,
                                               const twistate_state* state) {
  return guard([&] {
    // Room first, so that running out of memory cannot leave a stream without its index.
    auto& names = given(checkpoint, "checkpoint")->names;
    if (names.size() == names.capacity()) names.reserve(2 * names.size() + 1);
    const auto [stream, added] = checkpoint->contents.streams.insert_or_assign(
        given(name, "name"), twistate::Snapshot{read_state(state)});
    if (added) names.push_back(stream->first.c_str());
  });
}

twistate_status twistate_checkpoint_stream(const twistate_checkpoint* checkpoint, const char* name,
                                           twistate_state* state) {
  return guard([&] {
    write_state(pick_stream(given(checkpoint, "checkpoint")->contents, given(name, "name")).state,
                state);
  });
}

twistate_status twistate_checkpoint_stream_count(const twistate_checkpoint* checkpoint,
                                                 size_t* count) {
  return guard([&] { *given(count, "count") = given(checkpoint, "checkpoint")->names.size(); });
}

twistate_status twistate_checkpoint_stream_name(const twistate_checkpoint* checkpoint, size_t index,
                                                const char** name) {
  return guard([&] {
    const auto& names = given(checkpoint, "checkpoint")->names;
    if (index >= names.size()) refuse("index", "must be below the number of streams");
    *given(name, "name") = names[index];
  });
}

twistate_status twistate_checkpoint_set_user_json(twistate_checkpoint* checkpoint,
                                                  const char* json) {
  return guard([&] { given(checkpoint, "checkpoint")->contents.user_json = given(json, "json"); });
}

twistate_status twistate_checkpoint_user_json(const twistate_checkpoint* checkpoint,
                                              const char** json) {
  return guard(
      [&] { *given(json, "json") = given(checkpoint, "checkpoint")->contents.user_json.c_str(); });
}
