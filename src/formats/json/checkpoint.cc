#include "formats/json/checkpoint.h"

#include <algorithm>

#include "base/crc64.h"
#include "base/names.h"
#include "base/naming.h"
#include "base/progress.h"
#include "formats/binary/portable.h"
#include "formats/json/state.h"
#include "formats/json/user_data.h"
#include "formats/printed/document.h"
#include "formats/table.h"

namespace twistate {
namespace {

using tree::as, tree::Dict, tree::Value;

// Over the canonical form of [{name: the stream's checksum}, user]. Names come in order.
class Checksum {
 public:
  template <class AnySnapshot>
  void add_stream(std::string_view name, const AnySnapshot& snapshot) {
    crc_ = crc64(canonical_string(name) + canonical_string(checksum_text(checksum_of(snapshot))),
                 crc_);
  }
  [[nodiscard]] std::uint64_t with(const UserData& user) const {
    return crc64("]", crc64(user.canonical, crc64("}", crc_)));
  }

 private:
  std::uint64_t crc_ = crc64("[{");
};

bool is_checkpoint_key(std::string_view key) {
  return key == "format" || key == "version" || key == "streams" || key == "user" ||
         key == "checksum";
}

bool has_unknown_key(const Dict& object) {
  return std::any_of(object.entries.begin(), object.entries.end(), [](const auto& entry) {
    return !is_checkpoint_key(text_of(entry.first)) && !is_state_key(text_of(entry.first));
  });
}

const Dict* streams_of(const Dict& object) {
  return as<Dict>(member(object, "streams").value_or(tree::None{}));
}

void read_streams(const Dict& streams, Findings& found) {
  for (const auto& entry : streams.entries) {
    const std::string name(text_of(entry.first));
    validate_stream_name(name, ErrorCode::invalid_format);
    if (const tree::Found* state = as<tree::Found>(entry.second)) {
      found.add(name, std::move(*state->finding));
    } else {
      found.add(name, naming_stream(name, [&] { return read_state_object(entry.second); }));
    }
  }
  std::sort(found.named.begin(), found.named.end(),
            [](const auto& a, const auto& b) { return a.first < b.first; });
}

std::string opening(std::uint32_t version) { return header_text(version) + R"("streams": {)"; }

template <class AnySnapshot>
std::string write_state(const AnySnapshot& snapshot) {
  return state_object_text(snapshot, "\n ") + "\n";
}

}  // namespace

void validate_stream_name(std::string_view name, ErrorCode code) {
  if (name.empty()) fail(code, "a stream's name must not be empty");
  check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
  if (!is_utf8(name))
    fail(code, "the stream name ", quote(name), " is not UTF-8, which JSON needs");
}

bool is_checkpoint(const Value& value) {
  const Dict* object = as<Dict>(value);
  if (object == nullptr || !member(*object, "streams")) return false;
  if (claims_our_format(*object)) return true;
  const Dict* streams = streams_of(*object);
  if (streams == nullptr || is_state_object(*object)) return false;
  if (text_of(member(*object, "checksum").value_or(tree::None{})).starts_with("crc64:"))
    return true;
  return !streams->entries.empty() && !has_unknown_key(*object) &&
         std::all_of(streams->entries.begin(), streams->entries.end(),
                     [](const auto& entry) { return as<tree::Found>(entry.second) != nullptr; });
}

Findings read_checkpoint(const Value& value, std::string_view user_json) {
  const Dict& object = check_header(value);
  Findings found{.is_checkpoint = true};
  for (const auto& [key, item] : object.entries) {
    if (is_checkpoint_key(text_of(key))) continue;
    if (text_of(item) == "twistate" && !claims_our_format(object)) {
      fail(ErrorCode::invalid_format, "the checkpoint is damaged: field 'format' has become ",
           describe(key));
    }
    found.holds_more = true;
    if (!is_state_key(text_of(key))) warn_of_unknown_key(found, key);
  }
  const Dict* streams = streams_of(object);
  if (streams == nullptr) {
    fail(ErrorCode::invalid_format, "field 'streams' must be an object of states by name");
  }
  read_streams(*streams, found);

  Checksum checksum;
  for (std::size_t i = 0; i < found.named.size(); ++i) {
    report_progress("checking streams", i, found.named.size());
    const std::string& name = found.named[i].first;
    if (i > 0 && name == found.named[i - 1].first) {
      fail(ErrorCode::invalid_format, "stream ", quote(name), ": two streams have this name");
    }
    std::visit([&](const auto& snapshot) { checksum.add_stream(name, snapshot); },
               *found.named[i].second.snapshot);
  }
  UserData user = read_user_data(user_json, ErrorCode::invalid_format);
  check_checksum(
      object, checksum.with(user),
      ". Each stream is sound, so look at their names and at 'user', where jq and JavaScript "
      "round integers beyond 2^53; after an edit on purpose, delete the outer 'checksum'");
  if (user.json != "null") found.user_json = std::move(user.json);
  return found;
}

std::uint64_t checksum_with(const Findings& checkpoint, std::string_view stream,
                            const EitherSnapshot& snapshot) {
  Checksum checksum;
  for (const auto& entry : checkpoint.named) {
    std::visit([&](const auto& one) { checksum.add_stream(entry.first, one); },
               entry.first == stream ? snapshot : *entry.second.snapshot);
  }
  return checksum.with(read_user_data(checkpoint.user_json, ErrorCode::invalid_format));
}

bool opens_as_checkpoint(std::string_view text) {
  for (std::uint32_t version = 1; version <= latest_version; ++version) {
    if (text.starts_with(opening(version) + "\n")) return true;
  }
  return false;
}

void write_checkpoint(const AllStreams& all, std::string_view user_json, const ByteSink& sink) {
  check_limit(all.size(), max_streams, "streams");
  all.for_each([](const std::string& name, const auto& /*snapshot*/) {
    validate_stream_name(name, ErrorCode::invalid_argument);
  });
  const UserData user = read_user_data(user_json, ErrorCode::invalid_argument);
  check_limit(user.json.size(), max_text_bytes, "bytes of user data");

  sink(opening(all.streams64.empty() ? version_for<Snapshot> : version_for<Snapshot64>));
  Checksum checksum;
  std::size_t written = 0;
  all.for_each([&](const std::string& name, const auto& snapshot) {
    report_progress("writing", written, all.size());
    sink(concat(written++ == 0 ? "\n  " : ",\n  ", json_string(name), ": ",
                state_object_text(snapshot, " ")));
    checksum.add_stream(name, snapshot);
  });
  sink("\n },\n \"user\": ");
  sink(user.json);
  sink(concat(checkpoint_closing, checksum_text(checksum.with(user)), "\"}\n"));
}

extern constexpr FormatRow json_format{
    .name = "json",
    .holds = {.spare_normal = true,
              .spare_normal_float32 = true,
              .sample_kind = true,
              .user_data = true},
    .detect = [](Input& input) { return fit_if(input.is_document(), Fit::by_shape); },
    .read = read_document,
    .write = write_state,
    .write64 = write_state,
    .write_named =
        [](const Contents& contents, const ByteSink& sink) {
          write_checkpoint(AllStreams::of(contents), contents.user_json, sink);
        }};

}  // namespace twistate
