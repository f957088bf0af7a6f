// The engines, jumps, and the table through which NumPy draws from an engine.
#include "twistate/engine.h"

#include "arrays.h"
#include "parts.h"
#include "shared.h"
#include "twistate/distributions.h"
#include "twistate/jump.h"
#include "twistate/repair.h"
#include "twistate/seed_search.h"

namespace twistate::binding {
namespace {

// numpy/random/bitgen.h, repeated here so that building needs no NumPy.
struct BitGeneratorTable {
  void* state;
  std::uint64_t (*next_uint64)(void*);
  std::uint32_t (*next_uint32)(void*);
  double (*next_double)(void*);
  std::uint64_t (*next_raw)(void*);
};

// NumPy's own MT19937 puts the first of two words on top. Half of a 64-bit word is never kept for
// later, so that the engine is the whole state.
template <class Bits, class Rng>
Bits next_bits(void* state) {
  Rng& rng = *static_cast<Rng*>(state);
  if constexpr (8 * sizeof(Bits) > Rng::word_size) {
    const Bits high = rng();
    return high << 32 | rng();
  } else {
    return static_cast<Bits>(rng() >> (Rng::word_size - 8 * sizeof(Bits)));
  }
}

template <class Rng>
[[gnu::flatten]] double next_double(void* state) {
  return uniform<double>(*static_cast<Rng*>(state));
}

// The owner of the capsule must keep `engine` alive, and hold its lock while drawing.
template <class Rng>
void attach(const Shared<Rng>& engine, const nb::capsule& capsule) {
  void* table = PyCapsule_GetPointer(capsule.ptr(), "BitGenerator");
  if (table == nullptr) throw nb::python_error();
  *static_cast<BitGeneratorTable*>(table) = {
      .state = &engine.unlocked(),
      .next_uint64 = next_bits<std::uint64_t, Rng>,
      .next_uint32 = next_bits<std::uint32_t, Rng>,
      .next_double = next_double<Rng>,
      .next_raw = [](void* state) { return std::uint64_t{(*static_cast<Rng*>(state))()}; },
  };
}

Distance to_distance(nb::handle value, std::string_view name) {
  if (nb::isinstance<nb::str>(value)) return Distance::parse(to_text(value, name));
  const std::string hex = to_hex(value, name);
  const bool is_negative = hex.starts_with('-');
  Distance magnitude;
  for (std::size_t at = is_negative ? 3 : 2; at < hex.size(); at += 16) {
    const std::string digits = hex.substr(at, 16);
    magnitude = magnitude * Distance::power_of_two(4 * digits.size()) +
                Distance(std::stoull(digits, nullptr, 16));
  }
  return is_negative ? -magnitude : magnitude;
}

Distance to_count(nb::handle words) {
  if (to_index(words, "words") < nb::int_(0)) refuse("words must not be negative");
  return to_distance(words, "words");
}

// Calls move(distance) or move(jump).
template <class Move>
auto with_distance(nb::handle distance, const Move& move) {
  if (nb::isinstance<Jump>(distance)) return move(nb::cast<const Jump&>(distance));
  return move(to_distance(distance, "distance"));
}

template <class Rng, class Move>
void advance_engine(const Shared<Rng>& self, const Move& move) {
  self.released([&](Rng& rng) { rng.advance(move); });
}

template <class Rng>
Rng copy_of(const Shared<Rng>& self) {
  return self.locked([](const Rng& rng) { return rng; });
}

template <class Rng, class Saved>
void bind_seeding(nb::class_<Shared<Rng>>& type, Saved (*convert)(nb::handle)) {
  type.def(
      "__init__",
      [convert](Shared<Rng>* self, nb::handle seed) {
        new (self) Shared<Rng>(is_integer(seed) ? Rng(to_integer<std::uint64_t>(seed, "seed"))
                                                : Rng(convert(seed)));
      },
      "seed"_a = Rng::default_seed,
      "The words of std's engine with that seed, or those that follow a state.");
  type.def_static(
      "from_key",
      [](nb::handle key) {
        return Shared<Rng>(
            Rng::from_key(to_integers<typename Rng::result_type>(key, "a word of key")));
      },
      "key"_a, "The reference init_by_array.");
  type.def_static(
      "from_os", [] { return Shared<Rng>(Rng::from_os()); },
      "Seeded by the operating system. snapshot().seed repeats the run.");
  type.def_static(
      "keyed",
      [](nb::handle seed, nb::handle ids) {
        const auto number = to_integer<std::uint64_t>(seed, "seed");
        return Shared<Rng>(Rng::keyed(number, to_integers<std::uint64_t>(ids, "an id")));
      },
      "seed"_a, "ids"_a, "The stream of NumPy's SeedSequence(seed, spawn_key=ids).");
  type.def_static(
      "from_bookmark",
      [](nb::handle bookmark) {
        const auto fields = to_integers<std::uint64_t>(bookmark, "a field of bookmark");
        if (fields.size() != 3) refuse("a bookmark has a seed, an id and a count of words");
        return Shared<Rng>(Rng(Bookmark{fields[0], fields[1], fields[2]}));
      },
      "bookmark"_a, "Goes to a Bookmark, or to a row of an array of them.");
  type.def(
      "bookmark",
      [](const Shared<Rng>& self) {
        const Bookmark mark = self.locked([](const Rng& rng) { return rng.bookmark(); });
        return record("Bookmark")(mark.seed, mark.id, mark.words);
      },
      "Raises Error unless it was made from a bookmark or keyed with one id, and kept count.");
  type.def(
      "has_bookmark",
      [](const Shared<Rng>& self) {
        return self.locked([](const Rng& rng) { return rng.has_bookmark(); });
      },
      "Whether bookmark() can answer.");
  // A copy by way of a pickle would lose the bookmark.
  type.def("__copy__", [](const Shared<Rng>& self) { return Shared<Rng>(copy_of(self)); });
  type.def(
      "__deepcopy__",
      [](const Shared<Rng>& self, nb::handle /*memo*/) { return Shared<Rng>(copy_of(self)); },
      "memo"_a);
  type.def(
      "seed",
      [](const Shared<Rng>& self, nb::handle seed) {
        const auto number = to_integer<std::uint64_t>(seed, "seed");
        self.locked([&](Rng& rng) { rng.seed(number); });
      },
      "seed"_a = Rng::default_seed);
}

template <class Rng>
void bind_moves(nb::class_<Shared<Rng>>& type) {
  type.def(
      "discard",
      [](const Shared<Rng>& self, nb::handle words) { advance_engine(self, to_count(words)); },
      "words"_a, "Skips any number of words.");
  type.def(
      "rewind",
      [](const Shared<Rng>& self, nb::handle words) { advance_engine(self, -to_count(words)); },
      "words"_a, "Goes back any number of words.");
  type.def(
      "advance",
      [](const Shared<Rng>& self, nb::handle distance) {
        with_distance(distance, [&](const auto& move) { advance_engine(self, move); });
      },
      "distance"_a, "Goes forward, or back if the distance is negative.");
  type.def(
      "substream",
      [](const Shared<Rng>& self, nb::handle index) {
        const auto number = to_integer<std::uint64_t>(index, "index");
        const Rng parent = copy_of(self);
        return Shared<Rng>(without_gil([&] { return parent.substream(number); }));
      },
      "index"_a, "A new engine exactly index * 2**128 words ahead.");
}

using FormatName = std::optional<std::string_view>;

// Calls change(path, stream, options).
template <class Change>
void change_in_place(nb::handle path, nb::handle stream, FormatName format, bool allow_loss,
                     const Change& change) {
  const std::string file = to_path(path);
  const std::string name = stream.is_none() ? "" : to_text(stream, "stream");
  std::vector<std::string> notes;
  const RepairOptions options{format ? std::optional(parse_format(*format)) : std::nullopt,
                              allow_loss, [&](std::string_view note) { notes.emplace_back(note); }};
  without_gil([&] { change(file, name, options); }, Handlers::wait);
  for (const std::string& note : notes) {
    if (note.starts_with("waiting for another update of ")) continue;  // That is over now.
    warn(note);
  }
}

void bind_jumps(nb::module_& module) {
  public_class<Jump>(module, "twistate", "Jump", "A distance prepared to be applied many times.")
      .def(
          "__init__",
          [](Jump* self, nb::handle distance) {
            const Distance words = to_distance(distance, "distance");
            without_gil([&] { new (self) Jump(words); });
          },
          "distance"_a)
      .def_prop_ro("distance", [](const Jump& self) {
        // By way of Decimal, since int() refuses long strings.
        return nb::int_(imported("decimal", "Decimal")(to_string(self.distance())));
      });

  module.def(
      "advance_in_place",
      [](nb::handle path, nb::handle distance, nb::handle stream, FormatName format) {
        const Distance words = nb::isinstance<Jump>(distance)
                                   ? nb::cast<const Jump&>(distance).distance()
                                   : to_distance(distance, "distance");
        change_in_place(path, stream, format, false, [&](const auto& file, const auto&... rest) {
          advance_in_place(file, words, rest...);
        });
      },
      "path"_a, "distance"_a, "stream"_a = nb::none(), nb::kw_only(), "format"_a = nb::none(),
      "Moves one state inside a file, atomically, and keeps all else in it.");
  module.def(
      "put_in_place",
      [](nb::handle path, nb::handle source, nb::handle stream, FormatName format,
         bool allow_loss) {
        const AnySnapshot snapshot = to_any_snapshot(source);
        change_in_place(
            path, stream, format, allow_loss, [&](const auto& file, const auto&... rest) {
              std::visit([&](const auto& one) { put_in_place(file, one, rest...); }, snapshot);
            });
      },
      "path"_a, "source"_a, "stream"_a = nb::none(), nb::kw_only(), "format"_a = nb::none(),
      "allow_loss"_a = false,
      "Replaces one state inside a file, atomically, and keeps all else in it.");
  module.def(
      "advance",
      [](nb::handle source, nb::handle distance) {
        const bool is_state = nb::isinstance<State>(source) || nb::isinstance<State64>(source);
        const auto moved = [&](auto snapshot) {
          snapshot.state = with_distance(distance, [&](const auto& move) {
            return without_gil([&] { return advance(snapshot.state, move); });
          });
          return is_state ? nb::cast(snapshot.state, nb::rv_policy::copy) : to_object(snapshot);
        };
        return std::visit(moved, to_any_snapshot(source));
      },
      "source"_a, "distance"_a,
      "The State or Snapshot that many words on, or back. The source does not move.");
  module.def(
      "distance_between",
      [](nb::handle a, nb::handle b, nb::handle within) {
        const AnySnapshot first = to_any_snapshot(a);
        const AnySnapshot second = to_any_snapshot(b);
        if (first.index() != second.index()) {
          refuse("one state is of mt19937 and the other of mt19937_64, so they have no distance");
        }
        const auto bound = to_integer<std::uint64_t>(within, "within");
        const auto search = [&]<class Stream>(const Stream& from) {
          return distance_between(from.state, std::get<Stream>(second).state, bound);
        };
        return without_gil([&] { return std::visit(search, first); });
      },
      "a"_a, "b"_a, "within"_a = default_search_words,
      "How many words b is ahead of a; negative if behind; None if not within the bound.");
  module.def(
      "words_since_seed",
      [](nb::handle source, nb::handle within) {
        const AnySnapshot snapshot = to_any_snapshot(source);
        const auto bound = to_integer<std::uint64_t>(within, "within");
        const auto search = [&](const auto& held) { return words_since_seed(held, bound); };
        return without_gil([&] { return std::visit(search, snapshot); });
      },
      "source"_a, "within"_a = default_search_words,
      "How many words have been drawn since the recorded seed; None unless that is proven.");
  module.def(
      "recover_seed",
      [](nb::handle source, nb::handle within) -> nb::object {
        const AnySnapshot snapshot = to_any_snapshot(source);
        const auto bound = to_integer<std::uint64_t>(within, "within");
        const auto search = [&](const auto& held) { return recover_seed(held.state, bound); };
        const auto found = without_gil([&] { return std::visit(search, snapshot); });
        if (!found) return nb::none();
        return record("RecoveredSeed")(nb::int_(nb::str(found->seed.c_str())), found->rule,
                                       found->words);
      },
      "source"_a, "within"_a = quick_search_words,
      "The integer seed, its rule and the words drawn since; None unless they are proven.");
  module.def(
      "fingerprint",
      [](nb::handle source) {
        return std::visit([](const auto& held) { return fingerprint(held.state); },
                          to_any_snapshot(source));
      },
      "source"_a, "Sixteen hex digits that name a stream position.");
  module.attr("quick_search_words") = quick_search_words;
  module.attr("default_search_words") = default_search_words;
  module.attr("max_search_words") = max_search_words;
}

template <class Rng, class Saved>
void bind_class(nb::module_& module, const char* name, const char* doc,
                Saved (*convert)(nb::handle)) {
  auto type = public_class<Shared<Rng>>(module, "twistate", name, doc);
  bind_seeding(type, convert);
  bind_moves(type);
  def_snapshot(type);
  def_restore(type, convert);
  def_equality(type, [](const auto& a, const auto& b) { return copy_of(a) == copy_of(b); });
  type.def(
      "__call__",
      [](const Shared<Rng>& self) { return self.locked([](Rng& rng) { return rng(); }); },
      "The next word.");
  type.def(
      "fill",
      [](const Shared<Rng>& self, nb::handle out) {
        return draw<typename Rng::result_type>(self, {.out = out},
                                               [](Rng& rng, auto span) { fill_words(rng, span); });
      },
      "out"_a,
      "Fills an array of uint32, or uint64 for Engine64, with the next words, and returns it.");
  type.def_prop_ro("_lock", &Shared<Rng>::lock);
  type.def("_attach", attach<Rng>, "capsule"_a);
}

}  // namespace

void bind_engine(nb::module_& module) {
  bind_class<Engine>(module, "Engine", "The MT19937 engine.", to_state);
  bind_class<Engine64>(module, "Engine64", "The MT19937-64 engine.", to_state64);
  bind_jumps(module);
}

}  // namespace twistate::binding
