#include "commands/commands.h"

#include "messages.h"
#include "streams.h"
#include "twistate/dialects.h"
#include "twistate/formats.h"
#include "twistate/jump.h"

namespace twistate::cli {
namespace {

std::vector<Command> define_commands() {
  std::vector<Command> all{seed_command(),    dump_command(),       inspect_command(),
                           convert_command(), draw_command(),       advance_command(),
                           put_command(),     split_command(),      diff_command(),
                           audit_command(),   crop_command(),       batches_command(),
                           kernels_command(), completion_command(), man_command()};
  all.push_back(help_command(all));
  return all;
}

}  // namespace

const std::vector<Command>& commands() {
  static const std::vector<Command> all = define_commands();
  return all;
}

const Command& find_command(std::string_view name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  refuse("unknown command " + quote(name) + "; choose from " + join(names));
}

Parameter file_parameter(const std::string& name) {
  return {.name = name,
          .help = "a state file in any known format, or - for standard input",
          .required = true,
          .is_path = true};
}

Parameter file_or_folder_parameter(const std::string& name) {
  Parameter parameter = file_parameter(name);
  parameter.help = "a state file in any known format, a folder, or - for standard input";
  return parameter;
}

Parameter stream_option(const std::string& help) { return {"--stream", "NAME", help}; }

Parameter from_option() {
  Parameter option{"--from", "FORMAT", "read this format instead of detecting it"};
  for (const FormatInfo& format : all_formats()) option.choices.emplace_back(format.name);
  return option;
}

Parameter to_option(const std::string& help) {
  Parameter option{"--to", "FORMAT", help};
  for (const FormatInfo& format : all_formats()) {
    if (format.is_writable) option.choices.emplace_back(format.name);
  }
  return option;
}

Parameter allow_loss_flag() {
  return {.name = "--allow-loss",
          .help =
              "drop what the output cannot hold, such as a spare normal, and replace a file that "
              "holds more than states"};
}

Parameter output_option() {
  return {.name = "--output",
          .value = "FILE",
          .help = "write here, whole or not at all, instead of to standard output",
          .short_name = "-o",
          .is_path = true};
}

Parameter json_flag() { return {.name = "--json", .help = "answer in JSON"}; }

Parameter within_option(const std::string& by_default) {
  return {"--within", "N", "how many words to search (default " + by_default + ")"};
}

Parameter engine_option(const std::string& help) {
  return {"--engine",
          "E",
          help,
          {std::string(EngineOf<Snapshot>::name), std::string(EngineOf<Snapshot64>::name)}};
}

Parameter dialect_option(const std::string& by_default) {
  Parameter option{"--dialect", "D", "whose seeding and samplers (default " + by_default + ")"};
  for (const Dialect dialect : all_dialects()) option.choices.emplace_back(to_string(dialect));
  return option;
}

Parameter sample_kind_option() {
  return {"--sample-kind",
          "KIND",
          "R's sample.kind, which was rounding before R 3.6",
          {"rejection", "rounding"}};
}

std::vector<Parameter> with_source_options(std::vector<Parameter> own,
                                           const std::string& engine_help) {
  own.insert(
      own.end(),
      {{"--seed", "S",
        "start from this seed, as in 'twistate seed'; random takes one from the system"},
       engine_option(engine_help),
       {.name = "--state", .value = "FILE", .help = "continue from this file", .is_path = true},
       stream_option(),
       from_option(),
       {.name = "--save",
        .value = "FILE",
        .help = "save the state here, once every result is delivered",
        .is_path = true},
       to_option("the format of --save (default that of --state if it is the same file or both "
                 "are .safetensors, else pt if the name ends in .pt or .pth, else json)"),
       allow_loss_flag(),
       output_option()});
  return own;
}

std::optional<std::uint64_t> search_bound(const Arguments& arguments) {
  if (!arguments.has("--within")) return std::nullopt;
  return static_cast<std::uint64_t>(arguments.integer_within("--within", 0, max_search_words));
}

}  // namespace twistate::cli
