#include <algorithm>
#include <thread>

#include "commands/commands.h"
#include "draw/kinds.h"
#include "draw/sampler.h"
#include "draw/values.h"
#include "messages.h"
#include "source.h"

namespace twistate::cli {
namespace {

// More threads than processors would cost memory and gain nothing.
unsigned read_threads(const Arguments& arguments) {
  const unsigned processors = std::max(std::thread::hardware_concurrency(), 1U);
  const auto wanted = arguments.integer<unsigned>("--threads", 1);
  return wanted == 0 ? processors : std::min(wanted, processors);
}

Exit run_draw(const Arguments& arguments) {
  const Kind& kind = checked_kind(arguments);
  const std::string format = arguments.text("--format", "text");
  const Delivery delivery{.count = arguments.integer<std::uint64_t>("--count"),
                          .format = format == "text"  ? ValueFormat::text
                                    : format == "raw" ? ValueFormat::raw
                                                      : ValueFormat::npy,
                          .threads = read_threads(arguments),
                          .drawn_whole = kind.drawn_whole};
  if (format == "npy" && arguments.text("--dtype", "") == "bfloat16") {
    refuse("NumPy's files have no bfloat16; use --format raw or text");
  }
  StateFile source = open_source(arguments);
  const bool is_pytorch = dialect_of(source.chosen_stream()) == Dialect::pytorch;
  const bool float32 = arguments.text("--dtype", is_pytorch ? "float32" : "float64") == "float32";
  const Sampler sampler =
      make_sampler(source.chosen_stream(), {arguments, kind, float32, {delivery.threads}});
  deliver_then_save(arguments, source, [&](Output& output) {
    if (delivery.format != ValueFormat::text) output.refuse_terminal(format);
    write_values(sampler, delivery, output);
    source.update(sampler.snapshot());
  });
  return Exit::done;
}

}  // namespace

Command draw_command() {
  Parameter kind_name{.name = "KIND", .help = "what to draw", .required = true};
  Table kind_table{"Kinds", {}};
  for (const Kind& kind : kinds()) {
    kind_name.choices.push_back(kind.name);
    std::string meaning = kind.help;
    for (const bool required : {true, false}) {
      const std::string names = join(kind.option_names(required), " and ");
      if (!names.empty()) meaning += (required ? "; needs " : "; takes ") + names;
    }
    kind_table.rows.push_back({kind.name, meaning});
  }
  std::vector<Parameter> parameters = with_source_options(
      {kind_name,
       {.name = "--count",
        .value = "N",
        .help = "how many values, or rows",
        .short_name = "-n",
        .required = true},
       dialect_option("the file's, else native"),
       {"--dtype",
        "TYPE",
        "the precision (default float64; float32 in pytorch)",
        {"float32", "float64", "float16", "bfloat16"}},
       {"--format", "FORMAT", "how to write the values (default text)", {"text", "raw", "npy"}},
       {"--threads", "T",
        "the most threads to use (default 1), or 0 for all; the values stay the same"},
       sample_kind_option(),
       {"--cpu-capability",
        "NAME",
        "which build of PyTorch to match, avx2 unless given",
        {"avx2", "default"}}},
      "which generator (default the file's, else mt19937)");
  for (const Parameter& option : kind_options()) parameters.push_back(option);
  return {.name = "draw",
          .summary = "Draw random values, from a seed or a saved state",
          .details =
              "In a dialect, a KIND is that library's usual call, and -n N is one call of size N. "
              "A dialect that lacks the KIND lists those that it has. "
              "Text has one value or row a line, in the shortest form that reads back exactly.",
          .parameters = parameters,
          .tables = {kind_table,
                     {"Exit status",
                      {{"0", "done, or the pipe closed early"},
                       {"2", "error, or the pipe closed early and --save was not saved"}}}},
          .examples = {"twistate draw normal -n 5 --seed 0 --dialect pytorch",
                       "twistate draw words -n 1000 --state state.json --save state.json",
                       "twistate draw words -n 5 --seed 42 --engine mt19937_64",
                       "twistate draw uniform -n 1e6 --seed 1 --format npy -o values.npy"},
          .run = run_draw};
}

}  // namespace twistate::cli
