#include "base/byte_order.h"
#include "dialect.h"
#include "dialects/cpython/calls.h"
#include "parts.h"

namespace twistate::binding {
namespace {

using cpython::Random;
using Self = Shared<Random>;
using std::int64_t, std::uint64_t;

// Empty if `seed` is of no type that random.seed() takes.
std::optional<Random> seeded(nb::handle seed) {
  if (is_integer(seed)) return Random::from_digits(to_hex(seed, "seed"));
  if (nb::isinstance<nb::float_>(seed)) return Random::from_float(nb::cast<double>(seed));
  if (nb::isinstance<nb::str>(seed)) return seeded(seed.attr("encode")());
  if (nb::isinstance<nb::bytes>(seed) || nb::isinstance<nb::bytearray>(seed)) {
    return Random::from_string(view_of(nb::bytes(seed)));
  }
  return std::nullopt;
}

void reseed(const Self& self, nb::handle seed) {
  const std::optional<Random> fresh = seeded(seed);
  if (!fresh) refuse_type("seed", "an int, float, str or bytes", seed);
  self.locked([&](Random& rng) { rng = *fresh; });
}

// A lone number is as wide as it needs to be, as far as 64 bits go.
template <class Fill>
nb::object draw_up_to(const Self& self, const Request& request, AnyInteger top, const Fill& fill) {
  return request.is_plain_number() && exceeds_int64(top)
             ? draw<uint64_t>(self, request, fill)
             : draw<int64_t, uint64_t>(self, request, fill);
}

nb::object randrange(const Self& self, nb::handle start, nb::handle stop, nb::handle step,
                     nb::handle size, nb::handle dtype, nb::handle out) {
  const Bounds bounds(start, stop);
  const AnyInteger stride = to_any_integer(step, "step");
  if (stop.is_none() && stride.value != 1) refuse("a step needs a stop");
  const AnyInteger top = std::max(bounds.low.value, bounds.high.value - 1);
  return draw_up_to(self, {size, dtype, out}, top, [&](Random& rng, auto span) {
    rng.randrange(span, bounds.low, bounds.high, stride);
  });
}

nb::object randint(const Self& self, nb::handle a, nb::handle b, nb::handle size, nb::handle dtype,
                   nb::handle out) {
  const AnyInteger low = to_any_integer(a, "a");
  const AnyInteger high = to_any_integer(b, "b");
  return draw_up_to(self, {size, dtype, out}, high,
                    [&](Random& rng, auto span) { rng.randint(span, low, high); });
}

nb::object getrandbits(const Self& self, nb::handle k, nb::handle size, nb::handle dtype,
                       nb::handle out) {
  const AnyInteger bits = to_any_integer(k, "k");
  const Request request{size, dtype, out};
  if (!request.is_plain_number() || bits.value <= 64) {
    return draw<uint64_t>(self, request,
                          [&](Random& rng, auto span) { rng.getrandbits(span, bits); });
  }
  std::string bytes;
  for (const auto digit :
       self.released([&](Random& rng) { return rng.getrandbits_digits(bits); })) {
    append_unsigned(bytes, digit, 4, false);
  }
  return imported("builtins", "int")
      .object.attr("from_bytes")(nb::bytes(bytes.data(), bytes.size()), "little");
}

nb::bytes randbytes(const Self& self, nb::handle n) {
  const nb::handle none = nb::none();
  return nb::bytes(draw<std::uint8_t>(self, by_length(n, none, none), TWISTATE_MEMBER(randbytes)));
}

int64_t length_of(nb::handle population) {
  if (PySequence_Check(population.ptr()) == 0) {
    refuse_type("the population", "a sequence", population);
  }
  return static_cast<int64_t>(nb::len(population));
}

// Calls pick(generator, indices, population size), and lists the members at those indices.
template <class Pick>
nb::list draw_members(const Self& self, nb::handle population, nb::handle k, const Pick& pick) {
  const int64_t length = length_of(population);
  std::vector<int64_t> indices(to_integer<std::uint32_t>(k, "k"));
  self.released([&](Random& rng) { pick(rng, std::span(indices), length); });
  nb::list members;
  for (const int64_t index : indices) {
    check_signals();
    members.append(population[nb::int_(index)]);
  }
  return members;
}

void bind_sequences(DialectClass<Random>& type) {
  type.def(
      "choice",
      [](const Self& self, nb::handle seq) -> nb::object {
        const int64_t length = length_of(seq);
        if (length == 0) refuse("cannot choose from an empty sequence");
        return seq[nb::int_(self.locked([&](Random& rng) { return rng.randrange(length); }))];
      },
      "seq"_a);
  type.def_shuffle();
  type.def(
      "sample",
      [](const Self& self, nb::handle population, nb::handle k) {
        return draw_members(self, population, k, TWISTATE_MEMBER(sample));
      },
      "population"_a, "k"_a);
  type.def(
      "choices",
      [](const Self& self, nb::handle population, nb::handle weights, nb::handle cum_weights,
         nb::handle k) {
        const Doubles plain(weights, "weights");
        const Doubles cumulative(cum_weights, "cum_weights");
        return draw_members(self, population, k, [&](Random& rng, auto indices, int64_t n) {
          rng.choices(indices, n, plain.span(), cumulative.span());
        });
      },
      "population"_a, "weights"_a = nb::none(), nb::kw_only(), "cum_weights"_a = nb::none(),
      "k"_a = 1);
}

}  // namespace

void bind_cpython(nb::handle module) {
  DialectClass<Random> type(module, "twistate.cpython", "Random", "random.Random.");
  type.def(
      "__init__",
      [](Self* self, nb::handle seed) {
        const std::optional<Random> fresh = seeded(seed);
        new (self) Self(fresh ? *fresh : Random(to_snapshot(seed)));
      },
      "seed"_a, "From an int of any size, a float, str or bytes, or from any generator's state.");
  type.def("seed", reseed, "seed"_a);

  type.def_sized("randrange", randrange, "start"_a, "stop"_a = nb::none(), "step"_a = 1);
  type.def_sized("randint", randint, "a"_a, "b"_a);
  type.def_sized("getrandbits", getrandbits, "k"_a);
  type.def("randbytes", randbytes, "n"_a);
  bind_sequences(type);
}

}  // namespace twistate::binding
