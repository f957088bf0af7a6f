// States and snapshots: their fields, their files, and how they compare.
#include <algorithm>
#include <filesystem>

#include "arrays.h"
#include "binary_checkpoint.h"
#include "parts.h"
#include "shared.h"
#include "twistate/compare.h"
#include "twistate/files.h"
#include "twistate/formats.h"

namespace twistate::binding {
namespace {

template <class AnyState>
AnyState make_state(nb::handle seed, nb::handle left, bool seeded, nb::handle next,
                    nb::handle block) {
  AnyState state{.seed = to_integer<std::uint64_t>(seed, "seed"),
                 .left = to_integer<std::int32_t>(left, "left"),
                 .seeded = seeded,
                 .next = to_integer<decltype(AnyState::next)>(next, "next"),
                 .state = {}};
  const auto words =
      to_integers<typename decltype(state.state)::value_type>(block, "a word of state");
  if (words.size() != state.state.size()) {
    refuse("state must have " + std::to_string(state.state.size()) + " words, not " +
           std::to_string(words.size()));
  }
  std::copy(words.begin(), words.end(), state.state.begin());
  validate(state);
  return state;
}

template <class AnyState>
void bind_state(nb::module_& module, const char* name) {
  auto type = public_class<AnyState>(module, "twistate", name,
                                     "The whole state of a stream. Always valid, and immutable.");
  type.def(
      "__init__",
      [](AnyState* self, nb::handle seed, nb::handle left, bool seeded, nb::handle next,
         nb::handle state) {
        new (self) AnyState(make_state<AnyState>(seed, left, seeded, next, state));
      },
      "seed"_a, "left"_a, "seeded"_a, "next"_a, "state"_a);
  type.def_ro("seed", &AnyState::seed).def_ro("left", &AnyState::left);
  type.def_ro("seeded", &AnyState::seeded).def_ro("next", &AnyState::next);
  type.def_prop_ro("state", [](const AnyState& self) {
    nb::list words;
    for (const auto word : self.state) words.append(word);
    return nb::tuple(words);
  });
  type.def("__repr__", [name](const AnyState& self) {
    return nb::str("<twistate.{} {} seed={}>").format(name, fingerprint(self), self.seed);
  });
  def_equality(type, std::equal_to<>());
}

void bind_snapshot64(nb::module_& module) {
  auto type = public_class<Snapshot64>(module, "twistate", "Snapshot64",
                                       "A State64, as files hold it. Immutable.");
  type.def(
      "__init__", [](Snapshot64* self, const State64& state) { new (self) Snapshot64{state}; },
      "state"_a);
  type.def_ro("state", &Snapshot64::state);
  type.def("__repr__", [](const Snapshot64& self) {
    return nb::str("<twistate.Snapshot64 {}>").format(fingerprint(self.state));
  });
  def_equality(type, std::equal_to<>());
}

void bind_snapshot(nb::module_& module) {
  auto type = public_class<Snapshot>(module, "twistate", "Snapshot",
                                     "A State with what a dialect keeps beside it. Immutable.");
  type.def(
      "__init__",
      [](Snapshot* self, const State& state, std::string_view dialect,
         std::optional<double> spare_normal, std::optional<float> spare_normal_float32,
         std::string_view sample_kind) {
        const Snapshot snapshot{state, parse_dialect(dialect), spare_normal, spare_normal_float32,
                                parse_sample_kind(sample_kind)};
        validate(snapshot);
        new (self) Snapshot(snapshot);
      },
      "state"_a, "dialect"_a = "native", "spare_normal"_a = nb::none(),
      "spare_normal_float32"_a = nb::none(), "sample_kind"_a = "rejection");
  type.def_ro("state", &Snapshot::state).def_ro("spare_normal", &Snapshot::spare_normal);
  type.def_ro("spare_normal_float32", &Snapshot::spare_normal_float32);
  type.def_prop_ro("dialect", [](const Snapshot& self) { return to_string(self.dialect); });
  type.def_prop_ro("sample_kind", [](const Snapshot& self) { return to_string(self.sample_kind); });
  type.def("__repr__", [](const Snapshot& self) {
    return nb::str("<twistate.Snapshot {} dialect={!r} spare_normal={}>")
        .format(fingerprint(self.state), to_string(self.dialect), self.spare_normal);
  });
  def_equality(type, std::equal_to<>());
}

void bind_bytes(nb::module_& module) {
  module.def(
      "to_bytes",
      [](nb::handle source) {
        const auto pack = [](const auto& snapshot) {
          const auto bytes = to_bytes(snapshot);
          return nb::bytes(bytes.data(), bytes.size());
        };
        return std::visit(pack, to_any_snapshot(source));
      },
      "source"_a, "A whole snapshot in a fixed size: versioned, checksummed and portable.");
  module.def(
      "from_bytes",
      [](nb::handle data) {
        const nb::bytes owner = to_python_bytes(data);
        const auto bytes = std::as_bytes(std::span(view_of(owner)));
        try {
          return to_object(from_bytes(bytes));
        } catch (const Error& error) {
          if (error.code() != ErrorCode::unsupported) throw;
          return to_object(from_bytes64(bytes));
        }
      },
      "data"_a, "The Snapshot or Snapshot64 that to_bytes() packed.");
}

// Python keeps the streams of both engines in one dictionary, so that none can be left behind.
void add_streams(Contents& contents, nb::handle mapping) {
  for (const nb::handle entry : mapping.attr("items")()) {
    const std::string name = to_text(entry[0], "a stream's name");
    const AnySnapshot stream = to_any_snapshot(entry[1]);
    if (const Snapshot64* wide = std::get_if<Snapshot64>(&stream)) {
      contents.streams64.emplace(name, *wide);
    } else {
      contents.streams.emplace(name, std::get<Snapshot>(stream));
    }
  }
}

AnySnapshot pick_any(const Contents& contents, const std::string& name) {
  const bool is_wide = name.empty() ? contents.streams.empty() : contents.streams64.contains(name);
  if (is_wide) return pick_stream64(contents, name);
  return pick_stream(contents, name);
}

Contents to_contents(nb::handle source) {
  Contents contents{.lone_state = nb::cast<bool>(source.attr("lone_state")),
                    .user_json = to_text(source.attr("user_json"), "user_json"),
                    .holds_more = nb::cast<bool>(source.attr("holds_more"))};
  add_streams(contents, source.attr("streams"));
  for (const nb::handle entry : source.attr("unsupported")) {
    contents.unsupported.push_back({to_text(entry[0], "name"), to_text(entry[1], "reason")});
  }
  for (const nb::handle entry : source.attr("others").attr("items")()) {
    OtherState& other = contents.others[to_text(entry[0], "name")];
    other.generator = to_text(entry[1].attr("generator"), "generator");
    for (const nb::handle field : entry[1].attr("fields").attr("items")()) {
      other.fields[to_text(field[0], "a field's name")] = to_text(field[1], "a field");
    }
  }
  for (const nb::handle entry : source.attr("unread").attr("items")()) {
    contents.unread[to_text(entry[0], "name")] = {to_text(entry[1].attr("reason"), "reason"),
                                                  to_text(entry[1].attr("digest"), "digest")};
  }
  for (const nb::handle entry : source.attr("arrays").attr("items")()) {
    if (!nb::isinstance<StoredArray>(entry[1]))
      refuse_type("an array of Contents", "a StoredArray", entry[1]);
    contents.arrays[to_text(entry[0], "name")] = nb::cast<StoredArray>(entry[1]);
  }
  for (const nb::handle entry : source.attr("labels").attr("items")())
    contents.labels[to_text(entry[0], "a label's key")] = to_text(entry[1], "a label");
  return contents;
}

nb::list to_list(const std::vector<std::string>& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_python(text));
  return list;
}

nb::object describe(const std::string& text) { return to_python(text); }
nb::object describe(const AnySnapshot& snapshot) { return to_object(snapshot); }
nb::object describe(const UnreadPart& part) {
  return record("UnreadPart")(to_python(part.reason), part.digest);
}
nb::object describe(const StoredArray& array) { return nb::cast(array); }
nb::object describe(const ArrayDiff& found);
nb::object describe(const OtherState& other);
nb::object describe(const OtherDiff& found);
nb::object describe(const StreamDiff& found);

template <class Map>
nb::dict to_dict(const Map& entries) {
  nb::dict dict;
  for (const auto& [name, value] : entries) dict[to_python(name)] = describe(value);
  return dict;
}

nb::object describe(const OtherState& other) {
  return record("OtherState")(to_python(other.generator), to_dict(other.fields));
}

nb::object describe(const Contents& contents) {
  nb::list unsupported;
  for (const auto& [name, reason] : contents.unsupported) {
    unsupported.append(record("UnsupportedEntry")(to_python(name), to_python(reason)));
  }
  nb::dict streams = to_dict(contents.streams);
  if (!contents.streams64.empty()) {
    streams.update(to_dict(contents.streams64));
    streams = nb::cast<nb::dict>(
        imported("builtins", "dict")(imported("builtins", "sorted")(streams.items())));
  }
  return record("Contents")(to_string(contents.format), streams, unsupported,
                            to_list(contents.warnings), contents.lone_state,
                            to_python(contents.user_json), to_dict(contents.others),
                            to_dict(contents.unread), contents.holds_more, to_dict(contents.arrays),
                            to_dict(contents.labels), contents.compression);
}

using FormatName = std::optional<std::string_view>;

LoadOptions load_options(FormatName format, bool allow_no_streams = false) {
  return {format ? std::optional(parse_format(*format)) : std::nullopt, allow_no_streams, true};
}

std::string to_stream_name(nb::handle name) {
  return name.is_none() ? "" : to_text(name, "stream");
}

template <auto load_file>
nb::object load_with(nb::handle path, FormatName format, bool allow_no_streams) {
  const std::string file = to_path(path);
  return describe(
      without_gil([&] { return load_file(file, load_options(format, allow_no_streams)); }));
}

template <auto decode_bytes>
nb::object decode_with(nb::handle data, FormatName format, bool allow_no_streams) {
  const nb::bytes owner = to_python_bytes(data);
  const std::string_view bytes = view_of(owner);
  return describe(
      without_gil([&] { return decode_bytes(bytes, load_options(format, allow_no_streams)); }));
}

// Empty unless the stream is named, and the file opens as a binary checkpoint.
std::optional<AnySnapshot> stream_alone(const std::string& path, const std::string& name,
                                        const LoadOptions& options) {
  std::error_code failure;
  if (name.empty() || options.format.value_or(Format::safetensors) != Format::safetensors ||
      !std::filesystem::is_regular_file(path, failure)) {  // a pipe can be read only once
    return std::nullopt;
  }
  std::optional<CheckpointReader> reader;
  try {
    reader.emplace(path);
  } catch (const Error&) {
    return std::nullopt;
  }
  return any_stream(*reader, name);
}

void bind_reading(nb::module_& module) {
  const auto def_reader = [&](const char* name, auto read, const char* source, const char* doc) {
    module.def(name, read, nb::arg(source), nb::kw_only(), "format"_a = nb::none(),
               "allow_no_streams"_a = false, doc);
  };
  def_reader("load", load_with<load>, "path", "What a file of any known format holds.");
  def_reader("decode", decode_with<decode>, "data", "What bytes of any known format hold.");
  def_reader("_load_unheard", load_with<detail::load_unheard>, "path", "");
  def_reader("_decode_unheard", decode_with<detail::decode_unheard>, "data", "");
  module.def(
      "load_snapshot",
      [](nb::handle path, nb::handle stream, FormatName format) {
        const std::string file = to_path(path);
        const std::string name = to_stream_name(stream);
        const LoadOptions options = load_options(format);
        if (const auto stream = without_gil([&] { return stream_alone(file, name, options); }))
          return to_object(*stream);
        const Contents contents = without_gil([&] { return detail::load_unheard(file, options); });
        for (const std::string& warning : contents.warnings) warn(warning);
        try {
          return to_object(pick_any(contents, name));
        } catch (const Error& error) {
          throw Error(error.code(), printable(file) + ": " + error.what());
        }
      },
      "path"_a, "stream"_a = nb::none(), nb::kw_only(), "format"_a = nb::none(),
      "The stream of that name, or the file's only one.");
  module.def(
      "pick_stream",
      [](nb::handle contents, nb::handle stream) {
        return to_object(pick_any(to_contents(contents), to_stream_name(stream)));
      },
      "contents"_a, "stream"_a = nb::none(), "The stream of that name, or the only one.");
}

void bind_writing(nb::module_& module) {
  module.def(
      "save",
      [](nb::handle path, nb::handle source, std::string_view format, bool allow_loss) {
        const std::string file = to_path(path);
        const Contents contents = to_contents(source);
        without_gil(
            [&] {
              save(file, contents, {parse_format(format), allow_loss});
            },
            Handlers::wait);
      },
      "path"_a, "contents"_a, "format"_a, "allow_loss"_a);
  module.def(
      "encode",
      [](nb::handle source, std::string_view format, bool allow_loss) {
        const Contents contents = to_contents(source);
        std::string bytes;
        const ByteSink append = [&](std::string_view piece) { bytes += piece; };
        without_gil([&] { encode(contents, append, {parse_format(format), allow_loss}); });
        return nb::bytes(bytes.data(), bytes.size());
      },
      "contents"_a, "format"_a, "allow_loss"_a);
}

const char* name_of(Presence presence) {
  return presence == Presence::both        ? "both"
         : presence == Presence::only_in_a ? "only_in_a"
                                           : "only_in_b";
}

nb::object describe(const StreamDiff& found) {
  return record("StreamDiff")(name_of(found.presence), found.distance, found.spare_differs,
                              found.sample_kind_differs, to_python(found.hint), found.identical(),
                              found.engine_differs);
}

nb::object describe(const OtherDiff& found) {
  nb::object distance = nb::none();
  if (found.distance) distance = nb::int_(to_python(to_string(*found.distance)));
  return record("OtherDiff")(name_of(found.presence), to_python(found.generator), found.identical(),
                             distance, to_python(found.detail));
}

nb::object describe(const ArrayDiff& found) {
  return record("ArrayDiff")(name_of(found.presence), found.identical(), to_python(found.detail));
}

nb::object diff_contents(nb::handle a, nb::handle b, nb::handle within) {
  const Contents first = to_contents(a);
  const Contents second = to_contents(b);
  const auto bound = to_integer<std::uint64_t>(within, "within");
  const Diff found = without_gil([&] { return diff(first, second, bound); });
  return record("Diff")(found.within, to_dict(found.streams), found.identical(),
                        to_dict(found.others), to_dict(found.unread), to_dict(found.arrays));
}

nb::object audit_contents(nb::handle source, nb::handle within) {
  const Contents contents = to_contents(source);
  std::optional<std::uint64_t> bound;
  if (!within.is_none()) bound = to_integer<std::uint64_t>(within, "within");
  const Audit found = without_gil([&] { return audit(contents, bound); });
  nb::list duplicates;
  for (const auto& group : found.duplicates) duplicates.append(to_list(group));
  nb::list overlaps;
  for (const auto& [behind, ahead, words] : found.overlaps) {
    overlaps.append(record("Overlap")(to_python(behind), to_python(ahead), words));
  }
  return record("Audit")(found.within, duplicates, overlaps, found.clean(), to_dict(found.damaged),
                         to_dict(found.unread));
}

}  // namespace

void bind_snapshots(nb::module_& module) {
  bind_state<State>(module, "State");
  bind_state<State64>(module, "State64");
  bind_snapshot(module);
  bind_snapshot64(module);
  bind_bytes(module);
  bind_reading(module);
  bind_writing(module);
  module.attr("default_stream") = default_stream;
  module.def("diff", diff_contents, "a"_a, "b"_a, "within"_a);
  module.def("audit", audit_contents, "contents"_a, "within"_a.none());
}

}  // namespace twistate::binding
