// Each command's definition, and the parameters that several share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arguments.h"
#include "definition.h"

namespace twistate::cli {

Command seed_command();
Command dump_command();
Command inspect_command();
Command convert_command();
Command draw_command();
Command advance_command();
Command put_command();
Command split_command();
Command diff_command();
Command audit_command();
Command crop_command();
Command batches_command();
Command kernels_command();
Command completion_command();
Command man_command();
Command help_command(const std::vector<Command>& others);

// What diff does if A or B is a trace. Empty if neither is.
std::optional<Exit> diff_traces(const Arguments& arguments);

Parameter file_parameter(const std::string& name = "FILE");
Parameter file_or_folder_parameter(const std::string& name = "FILE");
Parameter stream_option(const std::string& help = "the stream to use, if the file has several");
Parameter from_option();
Parameter to_option(const std::string& help);
Parameter allow_loss_flag();
Parameter output_option();
Parameter json_flag();
Parameter within_option(const std::string& by_default);
Parameter engine_option(const std::string& help);
Parameter dialect_option(const std::string& by_default);
Parameter sample_kind_option();

// `own`, then the options that Source reads, then -o.
std::vector<Parameter> with_source_options(
    std::vector<Parameter> own,
    const std::string& engine_help = "which generator (only mt19937 is supported)");

// The value of within_option.
std::optional<std::uint64_t> search_bound(const Arguments& arguments);

}  // namespace twistate::cli
