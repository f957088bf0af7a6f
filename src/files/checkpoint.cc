#include "twistate/checkpoint.h"

#include "base/naming.h"
#include "files/descriptor.h"
#include "files/load.h"
#include "files/save.h"
#include "formats/checkpoint/contents.h"
#include "formats/checkpoint/writer.h"
#include "formats/json/checkpoint.h"
#include "formats/json/nlohmann.h"
#include "formats/pick.h"

namespace twistate {
namespace {

Checkpoint checkpoint_of(Contents contents) {
  checkpoint::list_all_streams(contents);
  Checkpoint checkpoint{.streams = std::move(contents.streams),
                        .streams64 = std::move(contents.streams64)};
  if (!contents.user_json.empty()) parse_user_data(contents.user_json, checkpoint.user);
  return checkpoint;
}

// Checkpoint::stream tells a caller that has the wrong engine, so it need not ask for both.
LoadOptions for_both_engines(LoadOptions options) {
  options.allow_streams64 = true;
  return options;
}

// `format` is one of our own two.
void write(const Checkpoint& checkpoint, const ByteSink& sink, Format format = Format::json) {
  const AllStreams all = AllStreams::of(checkpoint);
  all.for_each([](const std::string& name, const auto& snapshot) {
    naming_stream(name, [&] { validate(snapshot); });
  });
  const std::string user = dump_user_data(checkpoint.user);
  format == Format::json ? write_checkpoint(all, user, sink)
                         : checkpoint::write({all, {}, user, {}}, sink);
}

}  // namespace

const Snapshot& Checkpoint::stream(std::string_view name) const {
  return find_stream<Snapshot>(AllStreams::of(*this), name, "Checkpoint::stream");
}

const Snapshot64& Checkpoint::stream64(std::string_view name) const {
  return find_stream<Snapshot64>(AllStreams::of(*this), name, "Checkpoint::stream");
}

void save(const std::string& path, const Checkpoint& checkpoint) { save(path, checkpoint, {}); }

void save(const std::string& path, const Checkpoint& checkpoint, const SaveOptions& options) {
  if (options.format != Format::json && options.format != Format::safetensors) {
    const std::string user = checkpoint.user.is_null() ? "" : dump_user_data(checkpoint.user);
    const Contents contents{
        .streams = checkpoint.streams, .user_json = user, .streams64 = checkpoint.streams64};
    return save(path, contents, options);
  }
  save_pieces(path, options,
              [&](const ByteSink& sink) { write(checkpoint, sink, options.format); });
}

std::string encode(const Checkpoint& checkpoint) {
  std::string text;
  write(checkpoint, [&](std::string_view piece) { text += piece; });
  return text;
}

Checkpoint load_checkpoint(const std::string& path, const LoadOptions& options) {
  Contents contents = read_file(path, for_both_engines(options), Warnings::unheard);
  return naming_file(path, [&] { return checkpoint_of(std::move(contents)); });
}

Checkpoint decode_checkpoint(std::string_view bytes, const LoadOptions& options) {
  return checkpoint_of(decode(MemorySource(bytes), for_both_engines(options), Warnings::unheard));
}

void to_json(nlohmann::json& json, const Checkpoint& checkpoint) {
  json = nlohmann::json::parse(encode(checkpoint));
}

void from_json(const nlohmann::json& json, Checkpoint& checkpoint) {
  Contents contents = streams_of_checkpoint(json);
  checkpoint = {std::move(contents.streams), json.value("user", nlohmann::json()),
                std::move(contents.streams64)};
}

}  // namespace twistate
