#include "draw/sampler.h"

#include <algorithm>
#include <limits>
#include <memory>

#include "draw/recipes.h"
#include "messages.h"
#include "twistate/distributions.h"

namespace twistate::cli {
namespace {

Parameters read_parameters(const Request& request) {
  const Arguments& arguments = request.arguments;
  Parameters p{.float32 = request.float32, .threads = request.threads};
  const auto read = [&](const char* name, double& value) { value = arguments.real(name, value); };
  if (request.kind == "integers") {
    const auto read_end = [&](const char* name) {
      return arguments.integer_within(name, std::numeric_limits<std::int64_t>::min(),
                                      WideInteger{1} << 64);
    };
    p.least = arguments.has("--low") ? read_end("--low") : 0;
    p.bound = read_end("--high");
    if (p.least >= p.bound) refuse("--low must be below --high, which is excluded");
  } else {
    read("--low", p.low);
    read("--high", p.high);
  }
  read("--mean", p.mean);
  read("--stddev", p.stddev);
  read("--rate", p.rate);
  read("--p", p.p);
  read("--shape", p.shape);
  read("--scale", p.scale);
  read("--a", p.a);
  read("--b", p.b);
  p.trials = arguments.integer<std::int64_t>("--trials", 0);
  if (arguments.has("--population")) {
    p.population = static_cast<std::int64_t>(
        arguments.integer_within("--population", 0, std::numeric_limits<std::int64_t>::max()));
  }
  if (arguments.has("--weights")) p.weights = parse_reals("--weights", arguments.text("--weights"));
  return p;
}

void check_dtype(Dtypes dtypes, Dialect dialect, const Request& request) {
  if (!request.arguments.has("--dtype")) return;
  if (dtypes == Dtypes::none) refuse(request.kind + " gives whole numbers and takes no --dtype");
  if (dtypes == Dtypes::float64 && request.float32) {
    refuse("dialect " + std::string(to_string(dialect)) + " draws " + request.kind +
           " in float64 only");
  }
}

// An Engine moves the words alone, and leaves the dialect and its extras as they were.
Snapshot snapshot_of(const Engine& engine, Snapshot start) {
  start.state = engine.snapshot();
  return start;
}

template <class Generator>
Snapshot snapshot_of(const Generator& generator, const Snapshot& /*start*/) {
  return generator.snapshot();
}

template <class Generator>
Sampler follow_recipe(const Generator& generator, const Recipes<Generator>& recipes,
                      const Snapshot& start, const Request& request) {
  struct Owned {
    Generator generator;
    Parameters parameters;
  };
  std::vector<std::string> names{"words"};
  for (const Recipe<Generator>& recipe : recipes) {
    names.emplace_back(recipe.kind);
    if (recipe.kind != request.kind) continue;
    check_dtype(recipe.dtypes, start.dialect, request);
    const auto owned = std::make_shared<Owned>(Owned{generator, read_parameters(request)});
    return {recipe.make(owned->generator, owned->parameters),
            [owned, start] { return snapshot_of(owned->generator, start); }, recipe.uses_threads};
  }
  refuse("dialect " + std::string(to_string(start.dialect)) + " has no " + request.kind +
             "; it has " + join(names),
         ErrorCode::unsupported);
}

AnyFill fill_of_words(Engine& engine, const Parameters& parameters) {
  return Fill<std::uint32_t>(
      [&](std::span<std::uint32_t> out) { fill_words(engine, out, parameters.threads); });
}

}  // namespace

Sampler make_sampler(const Snapshot& start, const Request& request) {
  if (request.arguments.has("--cpu-capability") && start.dialect != Dialect::pytorch) {
    refuse("--cpu-capability is for --dialect pytorch only");
  }
  if (request.kind == "words") {
    return follow_recipe(Engine(start.state), {{"words", Dtypes::none, fill_of_words, true}}, start,
                         request);
  }
  switch (start.dialect) {
    case Dialect::pytorch: {
      const auto capability = request.arguments.text("--cpu-capability", "avx2") == "avx2"
                                  ? pytorch::CpuCapability::avx2
                                  : pytorch::CpuCapability::default_;
      return follow_recipe(pytorch::Generator(start, capability), pytorch_recipes(), start,
                           request);
    }
    case Dialect::numpy:
      return follow_recipe(numpy::RandomState(start), numpy_recipes(), start, request);
    case Dialect::numpy_generator:
      return follow_recipe(numpy::Generator(start), numpy_generator_recipes(), start, request);
    case Dialect::cpython:
      return follow_recipe(cpython::Random(start), cpython_recipes(), start, request);
    case Dialect::r:
      return follow_recipe(r::Generator(start), r_recipes(), start, request);
    case Dialect::native:
      break;
  }
  return follow_recipe(Engine(start.state), native_recipes(), start, request);
}

}  // namespace twistate::cli
