#include "draw/sampler.h"

#include <algorithm>
#include <memory>

#include "draw/recipes.h"
#include "messages.h"

// A dialect without a case would draw native values.
#pragma GCC diagnostic error "-Wswitch"

namespace twistate::cli {
namespace {

AnyGenerator make_generator(const Snapshot& start, const Request& request) {
  switch (request.kind.name == "words" ? Dialect::native : start.dialect) {
    case Dialect::pytorch:
      return pytorch::Generator(start, request.arguments.text("--cpu-capability", "avx2") == "avx2"
                                           ? pytorch::CpuCapability::avx2
                                           : pytorch::CpuCapability::default_);
    case Dialect::numpy:
      return numpy::RandomState(start);
    case Dialect::numpy_generator:
      return numpy::Generator(start);
    case Dialect::cpython:
      return cpython::Random(start);
    case Dialect::r:
      return r::Generator(start);
    case Dialect::native:
      break;
  }
  return Engine(start.state);
}

AnyGenerator make_generator(const Snapshot64& start, const Request& /*request*/) {
  return Engine64(start.state);
}

template <class Generator>
AnySnapshot snapshot_of(const Generator& generator, const AnySnapshot& start) {
  if constexpr (std::is_same_v<Generator, Engine>) {
    // An Engine moves the words alone, and leaves the dialect and its extras as they were.
    Snapshot moved = std::get<Snapshot>(start);
    moved.state = generator.snapshot();
    return moved;
  } else if constexpr (std::is_same_v<Generator, Engine64>) {
    return Snapshot64{generator.snapshot()};
  } else {
    return generator.snapshot();
  }
}

Number read_number(const Arguments& arguments, const KindOption& option) {
  if (option.is_list) return parse_reals(option.name, arguments.text(option.name));
  const auto range = option.whole_range;
  if (!range) return arguments.real(option.name, option.fallback);
  if (!arguments.has(option.name)) return static_cast<WideInteger>(option.fallback.value_or(0));
  return arguments.integer_within(option.name, range->first, range->second);
}

Parameters read_parameters(const Request& request, const Recipe& recipe, Dialect dialect) {
  const Arguments& arguments = request.arguments;
  const std::vector<KindOption>& options = request.kind.options;
  Parameters p{.numbers = std::vector<Number>(options.size()),
               .float32 = request.float32,
               .threads = request.threads};
  // Of two bad options, the one that the help lists first is named.
  for (const Parameter& listed : kind_options()) {
    const auto option = std::ranges::find(options, listed.name, &KindOption::name);
    if (option == options.end()) continue;
    p.numbers.begin()[option - options.begin()] = read_number(arguments, *option);
  }
  if (request.kind.name == "choice" && dialect == Dialect::native)
    p.weight_table.emplace(p.list(0));
  if (request.kind.name == "multivariate-normal")
    p.multivariate_normal.emplace(p.list(0), p.list(1));
  p.numbers.insert(p.numbers.end(), recipe.defaults.begin(), recipe.defaults.end());
  return p;
}

std::optional<std::uint64_t> row_length(const Kind& kind, const Parameters& p) {
  for (std::size_t i = 0; i < kind.options.size(); ++i) {
    if (kind.options[i].name != kind.row_option) continue;
    return kind.options[i].is_list ? p.list(i).size() : static_cast<std::uint64_t>(p.whole(i));
  }
  return std::nullopt;
}

// Checks the range of `integers`.
bool needs_uint64(const Parameters& p) {
  if (p.whole(0) >= p.whole(1)) refuse("--low must be below --high, which is excluded");
  return p.whole(0) >= 0 && p.whole(1) > WideInteger{1} << 63;
}

[[noreturn]] void refuse_kind(const Kind& wanted, Dialect dialect,
                              const std::vector<Recipe>& recipes) {
  std::vector<std::string> names;
  for (const Kind& kind : kinds()) {
    if (kind.name == "words" || std::ranges::count(recipes, kind.name, &Recipe::kind) > 0)
      names.push_back(kind.name);
  }
  refuse("dialect " + std::string(to_string(dialect)) + " has no " + wanted.name + "; it has " +
             join(names),
         ErrorCode::unsupported);
}

void check_dtype(Precision precision, Dialect dialect, const Request& request) {
  if (!request.arguments.has("--dtype")) return;
  const std::string& kind = request.kind.name;
  if (precision == Precision::none) refuse(kind + " gives whole numbers and takes no --dtype");
  if (precision == Precision::float64 && request.float32) {
    refuse("dialect " + std::string(to_string(dialect)) + " draws " + kind + " in float64 only");
  }
}

}  // namespace

Sampler make_sampler(const AnySnapshot& start, const Request& request) {
  const Dialect dialect = dialect_of(start);
  if (request.arguments.has("--cpu-capability") && dialect != Dialect::pytorch) {
    refuse("--cpu-capability is for --dialect pytorch only");
  }
  const auto generator = std::make_shared<AnyGenerator>(
      std::visit([&](const auto& stream) { return make_generator(stream, request); }, start));
  const std::vector<Recipe> recipes = recipes_for(*generator);
  const auto recipe = std::ranges::find(recipes, request.kind.name, &Recipe::kind);
  if (recipe == recipes.end()) refuse_kind(request.kind, dialect, recipes);
  check_dtype(recipe->precision, dialect, request);
  const Parameters p = read_parameters(request, *recipe, dialect);
  const bool is_other = request.kind.name == "integers" ? needs_uint64(p) : p.float32;
  const auto bind = [&]<class Value>(Draw<Value> draw) -> ForAnyValue<Fill> {
    return Fill<Value>([=](std::span<Value> out) { draw(*generator, out, p); });
  };
  const auto snapshot = [=] {
    return std::visit([&](const auto& g) { return snapshot_of(g, start); }, *generator);
  };
  const std::string dtype = request.arguments.text("--dtype", "");
  if (dtype.ends_with("16") && recipe->float16 == nullptr) {
    refuse("dialect " + std::string(to_string(dialect)) + " does not draw " + request.kind.name +
           " in " + dtype);
  }
  const ForAnyValue<Draw> chosen = dtype == "float16"    ? ForAnyValue<Draw>(recipe->float16)
                                   : dtype == "bfloat16" ? ForAnyValue<Draw>(recipe->bfloat16)
                                   : is_other            ? recipe->other
                                                         : recipe->usual;
  return {std::visit(bind, chosen), snapshot, recipe->uses_threads, row_length(request.kind, p)};
}

}  // namespace twistate::cli
