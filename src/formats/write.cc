// Hands snapshots to a format's writer, unless it would lose something.
#include "base/naming.h"
#include "formats/checkpoint/contents.h"
#include "formats/pick.h"
#include "formats/table.h"

namespace twistate {
namespace {

const FormatRow& writer_of(Format format) {
  const FormatRow& row = row_of(format);
  if (row.write == nullptr) {
    const bool is_of_r = format == Format::rds || format == Format::rdata;
    fail(ErrorCode::unsupported, "format ", row.name, " is read only; write ",
         is_of_r ? "r" : "numpy, cpython or pt", " instead");
  }
  return row;
}

void refuse_loss(bool is_lost, std::string_view what, const SaveOptions& options) {
  if (!is_lost || options.allow_loss) return;
  fail(ErrorCode::would_lose_data, "format ", to_string(options.format), " cannot hold ", what,
       "; allow the loss (--allow-loss) to drop it");
}

void check_fit(const Snapshot& snapshot, const SaveOptions& options) {
  const FormatRow::Extras& holds = writer_of(options.format).holds;
  validate(snapshot);
  refuse_loss(snapshot.spare_normal && !holds.spare_normal, "the spare normal", options);
  refuse_loss(snapshot.spare_normal_float32 && !holds.spare_normal_float32,
              "PyTorch's float32 spare normal", options);
  refuse_loss(snapshot.sample_kind != SampleKind::rejection && !holds.sample_kind,
              "R's sample kind, Rounding", options);
}

void check_fit(const Snapshot64& snapshot, const SaveOptions& options) {
  validate(snapshot);
  if (row_of(options.format).write64 != nullptr) return;
  std::vector<std::string_view> names;
  for (const FormatInfo& info : all_formats()) {
    if (info.writes_streams64) names.push_back(info.name);
  }
  fail(ErrorCode::unsupported, "format ", to_string(options.format),
       " cannot hold an MT19937-64 state; choose from ", join(names));
}

}  // namespace

std::string encode(const Snapshot& snapshot, const SaveOptions& options) {
  check_fit(snapshot, options);
  return writer_of(options.format).write(snapshot);
}

std::string encode(const Snapshot64& snapshot, const SaveOptions& options) {
  check_fit(snapshot, options);
  return row_of(options.format).write64(snapshot);
}

void encode(const Contents& contents, const ByteSink& sink, const SaveOptions& options) {
  const AllStreams all = AllStreams::of(contents);
  const FormatRow& row = writer_of(options.format);
  if (!row.holds.arrays) {
    bool lists_all_streams = true;
    for (const auto& [name, array] : contents.arrays) {
      refuse_loss(!is_stream(array.type), "the array " + quote(name), options);
      lists_all_streams &= !is_stream(array.type) || !array.bytes;
    }
    refuse_loss(!contents.labels.empty(), "the checkpoint's labels", options);
    if (!lists_all_streams) {
      Contents listed = contents;
      checkpoint::list_all_streams(listed);
      return encode(listed, sink, options);
    }
  }
  if (all.size() > 1 && row.write_named == nullptr) {
    naming(concat("format ", row.name, " holds one stream, but "), [&] { only_name(all); });
  }
  const bool has_user = !contents.user_json.empty();
  refuse_loss(has_user && !row.holds.user_data, "the checkpoint's user data", options);
  const bool has_names = all.size() > 1 || (all.size() == 1 && !contents.lone_state);
  const bool needs_checkpoint =
      (row.holds.user_data && (has_user || all.size() == 0)) ||
      (row.holds.arrays && !(contents.arrays.empty() && contents.labels.empty()));
  if (row.write_named == nullptr || !(has_names || needs_checkpoint)) {
    return sink(all.streams64.empty() ? encode(pick_stream(contents), options)
                                      : encode(pick_stream64(contents), options));
  }
  all.for_each([&](const std::string& name, const auto& snapshot) {
    naming_stream(name, [&] { check_fit(snapshot, options); });
  });
  row.write_named(contents, sink);
}

}  // namespace twistate
