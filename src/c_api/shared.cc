// The calls that do not depend on the engine.
#include <string>

#include "c_api/boundary.h"
#include "twistate/files.h"
#include "twistate/kernels.h"
#include "twistate/version.h"

using namespace twistate::c_api;

namespace {

twistate_status save_checkpoint(const twistate_checkpoint* checkpoint, const char* path,
                                bool allow_loss) {
  return guard([&] {
    using twistate::Format;
    const twistate::Contents& contents = given(checkpoint, "checkpoint")->contents;
    const Format format = contents.format == Format::safetensors ? contents.format : Format::json;
    twistate::save(given(path, "path"), contents, {format, allow_loss});
  });
}

}  // namespace

const char* twistate_version() {
  static const std::string text(twistate::version());  // short, so it allocates nothing
  return text.c_str();
}

twistate_status twistate_active_kernel(const char** name) {
  thread_local std::string text;
  return guard([&] {
    text = twistate::active_kernel().name;
    *given(name, "name") = text.c_str();
  });
}

twistate_status twistate_use_kernel(const char* name) {
  return guard([&] { twistate::use_kernel(given(name, "name")); });
}

twistate_status twistate_jump_create(twistate_jump** jump, const char* distance) {
  return create(jump, "jump", [&] { return twistate::Jump(read_distance(distance)); });
}

void twistate_jump_destroy(twistate_jump* jump) { delete jump; }

twistate_status twistate_weight_table_create(twistate_weight_table** table, const double* weights,
                                             size_t count) {
  return create(table, "table",
                [=] { return twistate::WeightTable(array_of(weights, count, "weights")); });
}

void twistate_weight_table_destroy(twistate_weight_table* table) { delete table; }

twistate_status twistate_checkpoint_create(twistate_checkpoint** checkpoint) {
  return create(checkpoint, "checkpoint", [] { return twistate::Contents{}; });
}

twistate_status twistate_checkpoint_load(twistate_checkpoint** checkpoint, const char* path) {
  return create(checkpoint, "checkpoint", [&] {
    return twistate::detail::load_unheard(given(path, "path"), twistate::both_engines);
  });
}

void twistate_checkpoint_destroy(twistate_checkpoint* checkpoint) { delete checkpoint; }

twistate_status twistate_checkpoint_save(const twistate_checkpoint* checkpoint, const char* path) {
  return save_checkpoint(checkpoint, path, false);
}

twistate_status twistate_checkpoint_save_allow_loss(const twistate_checkpoint* checkpoint,
                                                    const char* path) {
  return save_checkpoint(checkpoint, path, true);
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
