// The NumPy dialects. Users meet the two generators inside the classes of _stand_ins.py.
#include "dialect.h"
#include "dialects/numpy/calls.h"
#include "parts.h"

namespace twistate::binding {
namespace {

using numpy::Generator;
using numpy::RandomState;
using numpy::SeedSequence;
using std::int64_t, std::uint32_t, std::uint64_t;

constexpr const char* module_name = "twistate.numpy";

SeedSequence from_entropy(nb::handle entropy) {
  if (entropy.is_none()) return SeedSequence::from_os();
  if (!is_integer(entropy)) {
    return SeedSequence::from_list(to_integers<uint64_t>(entropy, "an item of entropy"));
  }
  if (to_index(entropy, "seed") < nb::int_(0)) refuse("seed must not be negative");
  return SeedSequence::from_digits(to_hex(entropy, "seed"));
}

// NumPy also seeds from a list of integers.
bool is_key(nb::handle seed) { return nb::cast<bool>(imported("twistate._peers", "is_key")(seed)); }

SeedSequence make_sequence(nb::handle entropy, nb::handle spawn_key, nb::handle spawned) {
  const auto key = to_integers<uint64_t>(spawn_key, "an item of spawn_key");
  const auto count = to_integer<uint32_t>(spawned, "n_children_spawned");
  return from_entropy(entropy).with_spawn_key(key, count);
}

RandomState from_key(nb::handle key) {
  return RandomState::from_key(to_integers<uint32_t>(key, "a word of key"));
}

template <class T>
nb::tuple to_tuple(std::span<const T> numbers) {
  nb::list list;
  for (const T number : numbers) list.append(number);
  return nb::tuple(list);
}

void bind_seed_sequence(nb::module_& module) {
  auto type = public_class<SeedSequence>(module, module_name, "SeedSequence",
                                         "numpy.random.SeedSequence with the default pool size.");
  type.def(
      "__init__",
      [](SeedSequence* self, nb::handle entropy, nb::handle spawn_key, nb::handle spawned) {
        new (self) SeedSequence(make_sequence(entropy, spawn_key, spawned));
      },
      "entropy"_a = nb::none(), nb::kw_only(), "spawn_key"_a = nb::tuple(),
      "n_children_spawned"_a = 0);
  type.def(
      "spawn",
      [](SeedSequence& self, nb::handle n_children) {
        nb::list children;
        for (SeedSequence& child : self.spawn(to_any_integer(n_children, "n_children"))) {
          check_signals();
          children.append(std::move(child));
        }
        return children;
      },
      "n_children"_a);
  type.def(
      "generate_state",
      [](const SeedSequence& self, nb::handle n_words, nb::handle dtype) {
        Output output(by_length(n_words, dtype, nb::none()),
                      {dtype_of<uint32_t>, dtype_of<uint64_t>});
        output.dtype() == dtype_of<uint32_t> ? self.generate_state(output.span<uint32_t>())
                                             : self.generate_state(output.span<uint64_t>());
        return output.result();
      },
      "n_words"_a, "dtype"_a = nb::none());
  type.def_prop_ro(
      "entropy", [](const SeedSequence& self) { return to_tuple(self.entropy()); },
      "In 32-bit digits, lowest first.");
  type.def_prop_ro("spawn_key",
                   [](const SeedSequence& self) { return to_tuple(self.spawn_key()); });
  type.def_prop_ro("n_children_spawned", &SeedSequence::n_children_spawned);
}

// Calls choose(generator, span, population size, probabilities).
template <class Self, class Choose>
nb::object draw_choice(const Self& self, nb::handle a, nb::handle p, const Request& request,
                       const Choose& choose) {
  const Population population(a, "a", request);
  const Doubles weights(p, "p");
  return population.take(draw<int64_t>(self, request, [&](auto& rng, auto span) {
    choose(rng, span, population.size, weights.span());
  }));
}

// What RandomState and Generator spell alike.
template <class Rng>
void def_common(DialectClass<Rng>& type) {
  using Self = Shared<Rng>;
  type.def_shuffle();
  type.def(
      "permutation",
      [](const Self& self, nb::handle x, nb::handle out) {
        const auto fill = TWISTATE_MEMBER(permutation);
        if (x.is_none()) return draw<int64_t>(self, by_length(x, nb::none(), out), fill);
        const Population population(x, "x", {.out = out});
        const nb::int_ n(population.size);
        return population.take(draw<int64_t>(self, by_length(n, nb::none(), out), fill));
      },
      "x"_a = nb::none(), nb::kw_only(), "out"_a = nb::none());
}

void bind_random_state(nb::module_& module) {
  using Self = Shared<RandomState>;
  DialectClass<RandomState> type(module, module_name, "RandomState", "numpy.random.RandomState.");
  type.def(
      "__init__",
      [](Self* self, nb::handle seed) {
        new (self) Self(is_integer(seed) ? RandomState(to_any_integer(seed, "seed"))
                        : is_key(seed)   ? from_key(seed)
                                         : RandomState(to_snapshot(seed)));
      },
      "seed"_a, "From an integer, a list of them, or any generator's state.");
  type.def_static(
      "from_key", [](nb::handle key) { return Self(from_key(key)); }, "key"_a,
      "numpy.random.RandomState([a, b, ...]).");
  type.seeder("seed", TWISTATE_MEMBER(seed));
  def_common(type);
  type.def_sized(
      "randint",
      [](const Self& self, nb::handle low, nb::handle high, nb::handle size, nb::handle dtype,
         nb::handle out) {
        const Bounds bounds(low, high);
        return draw_in(
            calls::numpy_integers, self, {size, dtype, out},
            [&](RandomState& rng, auto span) { rng.randint(span, bounds.low, bounds.high); });
      },
      "low"_a, "high"_a = nb::none());
  type.def(
      "choice",
      [](const Self& self, nb::handle a, nb::handle size, bool replace, nb::handle p,
         nb::handle out) {
        return draw_choice(self, a, p, {.size = size, .out = out},
                           [&](RandomState& rng, auto span, int64_t n, auto weights) {
                             rng.choice(span, n, replace, weights);
                           });
      },
      "a"_a, "size"_a = nb::none(), "replace"_a = true, "p"_a = nb::none(), nb::kw_only(),
      "out"_a = nb::none());
}

numpy::ExponentialMethod parse_method(std::string_view name) {
  if (name == "zig") return numpy::ExponentialMethod::zig;
  if (name == "inv") return numpy::ExponentialMethod::inv;
  refuse("method must be 'zig' or 'inv', not '" + printable(name) + "'");
}

Generator make_generator(nb::handle seed) {
  if (is_integer(seed) || is_key(seed)) return Generator(from_entropy(seed));
  if (nb::isinstance<SeedSequence>(seed)) return Generator(nb::cast<const SeedSequence&>(seed));
  if (!is_instance(seed, "numpy.random", "SeedSequence")) return Generator(to_snapshot(seed));
  if (nb::cast<int>(seed.attr("pool_size")) != 4) refuse("the seed's pool_size must be 4");
  return Generator(
      make_sequence(seed.attr("entropy"), seed.attr("spawn_key"), seed.attr("n_children_spawned")));
}

void bind_generator_streams(DialectClass<Generator>& type) {
  using Self = Shared<Generator>;
  type.def(
      "__init__", [](Self* self, nb::handle seed) { new (self) Self(make_generator(seed)); },
      "seed"_a, "From an integer, a list of them, a SeedSequence, or any generator's state.");
  type.def(
      "jumped",
      [](const Self& self, nb::handle jumps) {
        const auto count = to_integer<int64_t>(jumps, "jumps");
        return Self(self.released([&](const Generator& rng) { return rng.jumped(count); }));
      },
      "jumps"_a = 1, "NumPy's jump, which is not 2**128 words ahead as Engine.substream is.");
}

void bind_generator(nb::module_& module) {
  using Self = Shared<Generator>;
  DialectClass<Generator> type(module, module_name, "Generator",
                               "numpy.random.Generator(numpy.random.MT19937(seed)).");
  bind_generator_streams(type);
  def_common(type);
  type.def(
      "standard_exponential",
      [](const Self& self, nb::handle size, nb::handle dtype, std::string_view name,
         nb::handle out) {
        const numpy::ExponentialMethod method = parse_method(name);
        return draw<double, float>(self, {size, dtype, out}, [&](Generator& rng, auto span) {
          rng.standard_exponential(span, method);
        });
      },
      "size"_a = nb::none(), "dtype"_a = nb::none(), "method"_a = "zig", nb::kw_only(),
      "out"_a = nb::none());
  type.def(
      "integers",
      [](const Self& self, nb::handle low, nb::handle high, nb::handle size, nb::handle dtype,
         bool endpoint, nb::handle out) {
        const Bounds bounds(low, high);
        return draw_in(calls::numpy_integers, self, {size, dtype, out},
                       [&](Generator& rng, auto span) {
                         rng.integers(span, bounds.low, bounds.high, endpoint);
                       });
      },
      "low"_a, "high"_a = nb::none(), "size"_a = nb::none(), "dtype"_a = nb::none(),
      "endpoint"_a = false, nb::kw_only(), "out"_a = nb::none());
  type.def(
      "choice",
      [](const Self& self, nb::handle a, nb::handle size, bool replace, nb::handle p, bool shuffle,
         nb::handle out) {
        return draw_choice(self, a, p, {.size = size, .out = out},
                           [&](Generator& rng, auto span, int64_t n, auto weights) {
                             rng.choice(span, n, replace, weights, shuffle);
                           });
      },
      "a"_a, "size"_a = nb::none(), "replace"_a = true, "p"_a = nb::none(), nb::kw_only(),
      "shuffle"_a = true, "out"_a = nb::none());
}

}  // namespace

void bind_numpy(nb::module_ module) {
  bind_seed_sequence(module);
  bind_random_state(module);
  bind_generator(module);
}

}  // namespace twistate::binding
