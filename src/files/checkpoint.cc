#include "twistate/checkpoint.h"

#include "files/save.h"
#include "formats/decode.h"
#include "formats/json/objects.h"

namespace twistate {
namespace {

Checkpoint checkpoint_of(Contents contents) {
  Checkpoint checkpoint{.streams = std::move(contents.streams)};
  if (!contents.user_json.empty()) checkpoint.user = Json::parse(contents.user_json);
  return checkpoint;
}

}  // namespace

const Snapshot& Checkpoint::stream(std::string_view name) const {
  return find_stream(streams, name);
}

void save(const std::string& path, const Checkpoint& checkpoint) {
  save_pieces(path, [&](const ByteSink& sink) {
    write_checkpoint(checkpoint.streams, checkpoint.user, sink);
  });
}

std::string encode(const Checkpoint& checkpoint) {
  std::string text;
  write_checkpoint(checkpoint.streams, checkpoint.user,
                   [&](std::string_view piece) { text += piece; });
  return text;
}

Checkpoint load_checkpoint(const std::string& path, const LoadOptions& options) {
  return checkpoint_of(load(path, options));
}

Checkpoint decode_checkpoint(std::string_view bytes, const LoadOptions& options) {
  return checkpoint_of(decode(bytes, options));
}

void to_json(nlohmann::json& json, const Checkpoint& checkpoint) {
  json = Json::parse(encode(checkpoint));
}

void from_json(const nlohmann::json& json, Checkpoint& checkpoint) {
  check_header(json);
  Checkpoint result;
  std::vector<std::string> warnings;
  if (const auto streams = json.find("streams"); streams != json.end() && streams->is_object()) {
    for (const auto& [name, object] : streams->get_ref<const Json::object_t&>()) {
      add_stream(result.streams, name, object, warnings);
    }
  }
  result.user = check_checkpoint(json, result.streams);
  checkpoint = std::move(result);
}

}  // namespace twistate
