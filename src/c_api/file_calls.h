// Files, portable bytes and the streams of checkpoints, for the engine that sized.h describes.
#pragma once

#include <cstring>
#include <string>
#include <string_view>

#include "c_api/sized.h"
#include "twistate/files.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace {

using Snapshot = SIZED(twistate::Snapshot);

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

void write_without_loss(const Snapshot& snapshot, const std::string& origin, CState* state) {
  if (snapshot != Snapshot{snapshot.state}) {
    throw twistate::Error(twistate::ErrorCode::would_lose_data,
                          twistate::printable(origin) +
                              ": the stream has a spare normal or R's old sample kind, which a "
                              "twistate_state cannot hold");
  }
  write_state(snapshot.state, state);
}

twistate_status save_state(const char* path, const CState* state, const char* format,
                           bool allow_loss) {
  return guard([&] {
    twistate::SaveOptions options{.allow_loss = allow_loss};
    if (!or_empty(format).empty()) options.format = twistate::parse_format(format);
    twistate::save(given(path, "path"), read_state(state), options);
  });
}

}  // namespace

twistate_status SIZED(twistate_save)(const char* path, const CState* state, const char* format) {
  return save_state(path, state, format, false);
}

twistate_status SIZED(twistate_save_allow_loss)(const char* path, const CState* state,
                                                const char* format) {
  return save_state(path, state, format, true);
}

twistate_status SIZED(twistate_load)(const char* path, CState* state, const char* stream) {
  return guard([&] {
    given(state, "state");
    const std::string file = given(path, "path");
    write_without_loss(SIZED(twistate::load_snapshot)(file, or_empty(stream)), file, state);
  });
}

twistate_status SIZED(twistate_to_bytes)(const CState* state, unsigned char* bytes) {
  return guard([&] {
    const auto portable = twistate::to_bytes(Snapshot{read_state(state)});
    std::memcpy(given(bytes, "bytes"), portable.data(), portable.size());
  });
}

twistate_status SIZED(twistate_from_bytes)(const unsigned char* bytes, size_t size, CState* state) {
  return guard([&] {
    write_without_loss(SIZED(twistate::from_bytes)(std::as_bytes(array_of(bytes, size, "bytes"))),
                       "'bytes'", state);
  });
}

twistate_status SIZED(twistate_checkpoint_set_stream)(twistate_checkpoint* checkpoint,
                                                      const char* name, const CState* state) {
  return guard([&] {
    const std::string_view wanted = given(name, "name");
    const auto& contents = given(checkpoint, "checkpoint")->contents;
    if (!contents.SIZED(streams).contains(wanted) &&
        (contents.streams.contains(wanted) || contents.streams64.contains(wanted))) {
      refuse("name", "is that of a stream of the other engine");
    }
    // Room first, so that running out of memory cannot leave a stream without its index.
    auto& names = checkpoint->names;
    if (names.size() == names.capacity()) names.reserve(2 * names.size() + 1);
    const auto [stream, added] =
        checkpoint->contents.SIZED(streams).insert_or_assign(name, Snapshot{read_state(state)});
    if (added) names.push_back(stream->first.c_str());
  });
}

twistate_status SIZED(twistate_checkpoint_stream)(const twistate_checkpoint* checkpoint,
                                                  const char* name, CState* state) {
  return guard([&] {
    write_state(
        SIZED(twistate::pick_stream)(given(checkpoint, "checkpoint")->contents, given(name, "name"))
            .state,
        state);
  });
}
// NOLINTEND(misc-definitions-in-headers)
