// The formats by name, and what each can hold.
#include <algorithm>
#include <array>

#include "base/names.h"
#include "formats/binary/gsl.h"
#include "formats/binary/portable.h"
#include "formats/binary/pytorch.h"
#include "formats/json/file.h"
#include "formats/numbers/cpp_text.h"
#include "formats/numbers/r_seed.h"
#include "formats/pickle/torch_save.h"
#include "formats/printed/python_text.h"
#include "twistate/formats.h"

namespace twistate {
namespace {

enum Extras : unsigned { no_extras = 0, spare = 1, spare_float32 = 2, sample_kind = 4 };

struct Writer {
  std::string_view name;
  std::string (*write)(const Snapshot&);
  unsigned extras;
};

// In the order of Format.
constexpr std::array<Writer, 11> writers = {{
    {"json", write_json, spare | spare_float32 | sample_kind},
    {"pytorch", write_pytorch, spare | spare_float32},
    {"pt", write_torch_save, spare | spare_float32},
    {"pickle", nullptr, no_extras},
    {"numpy", write_numpy, spare},
    {"cpython", write_cpython, spare},
    {"r", write_r_seed, sample_kind},
    {"libstdc++", write_libstdcxx, no_extras},
    {"std", write_std, no_extras},
    {"gsl", write_gsl, no_extras},
    {"portable", write_portable, spare | spare_float32 | sample_kind},
}};

const Writer& writer_of(Format format) {
  const auto index = static_cast<std::size_t>(format);
  require(index < writers.size(), "there is no format number ", index);
  if (writers[index].write == nullptr) {
    fail(ErrorCode::unsupported, "format ", writers[index].name,
         " is read only; write numpy, cpython or pt instead");
  }
  return writers[index];
}

void refuse_loss(bool is_lost, std::string_view what, const SaveOptions& options) {
  if (!is_lost || options.allow_loss) return;
  fail(ErrorCode::would_lose_data, "format ", to_string(options.format), " cannot hold ", what,
       "; allow the loss (--allow-loss) to drop it");
}

void check_fit(const Snapshot& snapshot, const SaveOptions& options) {
  const unsigned extras = writer_of(options.format).extras;
  validate(snapshot);
  refuse_loss(snapshot.spare_normal && (extras & spare) == 0, "the spare normal", options);
  refuse_loss(snapshot.spare_normal_float32 && (extras & spare_float32) == 0,
              "PyTorch's float32 spare normal", options);
  refuse_loss(snapshot.sample_kind != SampleKind::rejection && (extras & sample_kind) == 0,
              "R's sample kind, Rounding", options);
}

}  // namespace

std::string_view to_string(Format format) noexcept {
  return writers[static_cast<std::size_t>(format)].name;
}

Format parse_format(std::string_view name) {
  std::array<std::string_view, writers.size()> names;
  std::transform(writers.begin(), writers.end(), names.begin(),
                 [](const Writer& writer) { return writer.name; });
  return static_cast<Format>(index_of_name("format", names, name));
}

std::string encode(const Snapshot& snapshot, const SaveOptions& options) {
  check_fit(snapshot, options);
  return writer_of(options.format).write(snapshot);
}

void encode(const Contents& contents, const ByteSink& sink, const SaveOptions& options) {
  const Streams& streams = contents.streams;
  const bool has_user = !contents.user_json.empty();
  const bool keeps_names = !contents.lone_state || streams.size() != 1;
  const std::string_view name = writer_of(options.format).name;
  if (options.format == Format::json && (keeps_names || has_user)) {
    return write_json(streams, contents.user_json, sink);
  }
  if (streams.size() > 1 && options.format != Format::pt) {
    try {
      static_cast<void>(pick_stream(contents));
    } catch (const Error& error) {
      fail(error.code(), "format ", name, " holds one stream, but ", error.what());
    }
  }
  refuse_loss(has_user, "the checkpoint's user data", options);
  if (options.format != Format::pt || !keeps_names || streams.empty()) {
    return sink(encode(pick_stream(contents), options));
  }
  for (const auto& [stream, snapshot] : streams) {
    try {
      check_fit(snapshot, options);
    } catch (const Error& error) {
      fail(error.code(), "stream ", quote(stream), ": ", error.what());
    }
  }
  sink(write_torch_save(streams));
}

}  // namespace twistate
