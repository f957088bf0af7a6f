// The engine, jumps, and the table through which NumPy draws from an engine.
#include "twistate/engine.h"

#include "arrays.h"
#include "parts.h"
#include "shared.h"
#include "twistate/distributions.h"
#include "twistate/jump.h"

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

std::uint32_t next_word(void* engine) { return (*static_cast<Engine*>(engine))(); }

// The owner of the capsule must keep `engine` alive, and hold its lock while drawing.
void attach(const SharedEngine& engine, const nb::capsule& capsule) {
  void* table = PyCapsule_GetPointer(capsule.ptr(), "BitGenerator");
  if (table == nullptr) throw nb::python_error();
  *static_cast<BitGeneratorTable*>(table) = {
      .state = &engine.unlocked(),
      .next_uint64 =
          [](void* state) {
            const std::uint64_t high = next_word(state);
            return high << 32 | next_word(state);
          },
      .next_uint32 = next_word,
      .next_double = [](void* state) { return uniform<double>(*static_cast<Engine*>(state)); },
      .next_raw = [](void* state) { return std::uint64_t{next_word(state)}; },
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

template <class Move>
void advance_engine(const SharedEngine& self, const Move& move) {
  self.released([&](Engine& rng) { rng.advance(move); });
}

Engine copy_of(const SharedEngine& self) {
  return self.locked([](const Engine& rng) { return rng; });
}

void bind_seeding(nb::class_<SharedEngine>& type) {
  type.def(
      "__init__",
      [](SharedEngine* self, nb::handle seed) {
        new (self) SharedEngine(is_integer(seed) ? Engine(to_integer<std::uint64_t>(seed, "seed"))
                                                 : Engine(to_state(seed)));
      },
      "seed"_a = Engine::default_seed,
      "The words of std::mt19937(seed), or those that follow any generator's state.");
  type.def_static(
      "from_key",
      [](nb::handle key) {
        return SharedEngine(Engine::from_key(to_integers<std::uint32_t>(key, "a word of key")));
      },
      "key"_a, "The reference init_by_array.");
  type.def_static(
      "from_os", [] { return SharedEngine(Engine::from_os()); },
      "Seeded by the operating system. snapshot().seed repeats the run.");
  type.def_static(
      "keyed",
      [](nb::handle seed, nb::handle ids) {
        const auto number = to_integer<std::uint64_t>(seed, "seed");
        return SharedEngine(Engine::keyed(number, to_integers<std::uint64_t>(ids, "an id")));
      },
      "seed"_a, "ids"_a, "The words of NumPy's MT19937(SeedSequence(seed, spawn_key=ids)).");
  type.def(
      "seed",
      [](const SharedEngine& self, nb::handle seed) {
        const auto number = to_integer<std::uint64_t>(seed, "seed");
        self.locked([&](Engine& rng) { rng.seed(number); });
      },
      "seed"_a = Engine::default_seed);
}

void bind_moves(nb::class_<SharedEngine>& type) {
  type.def(
      "discard",
      [](const SharedEngine& self, nb::handle words) { advance_engine(self, to_count(words)); },
      "words"_a, "Skips any number of words.");
  type.def(
      "rewind",
      [](const SharedEngine& self, nb::handle words) { advance_engine(self, -to_count(words)); },
      "words"_a, "Goes back any number of words.");
  type.def(
      "advance",
      [](const SharedEngine& self, nb::handle distance) {
        with_distance(distance, [&](const auto& move) { advance_engine(self, move); });
      },
      "distance"_a, "Goes forward, or back if the distance is negative.");
  type.def(
      "substream",
      [](const SharedEngine& self, nb::handle index) {
        const auto number = to_integer<std::uint64_t>(index, "index");
        const Engine parent = copy_of(self);
        return SharedEngine(without_gil([&] { return parent.substream(number); }));
      },
      "index"_a, "A new engine exactly index * 2**128 words ahead.");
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
      "advance",
      [](nb::handle source, nb::handle distance) {
        Snapshot snapshot = to_snapshot(source);
        snapshot.state = with_distance(distance, [&](const auto& move) {
          return without_gil([&] { return advance(snapshot.state, move); });
        });
        return nb::isinstance<State>(source) ? nb::cast(snapshot.state, nb::rv_policy::copy)
                                             : nb::cast(snapshot, nb::rv_policy::copy);
      },
      "source"_a, "distance"_a,
      "The State or Snapshot that many words on, or back. The source does not move.");
  module.def(
      "distance_between",
      [](nb::handle a, nb::handle b, nb::handle within) {
        const State from = to_snapshot(a).state;
        const State to = to_snapshot(b).state;
        const auto bound = to_integer<std::uint64_t>(within, "within");
        return without_gil([&] { return distance_between(from, to, bound); });
      },
      "a"_a, "b"_a, "within"_a = default_search_words,
      "How many words b is ahead of a; negative if behind; None if not within the bound.");
  module.def(
      "words_since_seed",
      [](nb::handle source, nb::handle within) {
        const Snapshot snapshot = to_snapshot(source);
        const auto bound = to_integer<std::uint64_t>(within, "within");
        return without_gil([&] { return words_since_seed(snapshot, bound); });
      },
      "source"_a, "within"_a = default_search_words,
      "How many words have been drawn since the recorded seed; None unless that is proven.");
  module.def(
      "fingerprint", [](nb::handle source) { return fingerprint(to_snapshot(source).state); },
      "source"_a, "Sixteen hex digits that name a stream position.");
  module.attr("quick_search_words") = quick_search_words;
  module.attr("default_search_words") = default_search_words;
  module.attr("max_search_words") = max_search_words;
}

}  // namespace

void bind_engine(nb::module_& module) {
  auto type = public_class<SharedEngine>(module, "twistate", "Engine", "The MT19937 engine.");
  bind_seeding(type);
  bind_moves(type);
  def_snapshot(type);
  def_restore(type, to_state);
  def_equality(type, [](const auto& a, const auto& b) { return copy_of(a) == copy_of(b); });
  type.def(
      "__call__",
      [](const SharedEngine& self) { return self.locked([](Engine& rng) { return rng(); }); },
      "The next 32-bit word.");
  type.def(
      "fill",
      [](const SharedEngine& self, nb::handle out) {
        return draw<std::uint32_t>(self, {.out = out},
                                   [](Engine& rng, auto span) { fill_words(rng, span); });
      },
      "out"_a, "Fills a uint32 array with the next words, and returns it.");
  type.def_prop_ro("_lock", &SharedEngine::lock);
  type.def("_attach", attach, "capsule"_a);
  bind_jumps(module);
}

}  // namespace twistate::binding
