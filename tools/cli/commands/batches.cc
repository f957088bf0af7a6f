#include "twistate/batches.h"

#include <algorithm>
#include <limits>

#include "commands/commands.h"
#include "messages.h"
#include "seeds.h"
#include "source.h"
#include "twistate/json.h"

namespace twistate::cli {
namespace {

// A checkpoint's user data, which is where the position of its batches is kept.
class PositionStore {
 public:
  PositionStore(const StateFile& source, bool allow_loss) {
    const Contents& contents = source.contents;
    if (!contents.user_json.empty()) user_ = nlohmann::json::parse(contents.user_json);
    would_round_ = !allow_loss && !contents.user_json.empty() && user_.dump() != contents.user_json;
    const std::string own_key = "batches/" + source.chosen;
    // The streams of an array may have been left in the file.
    const auto has_streams = [](const auto& entry) { return is_stream(entry.second.type); };
    const bool has_several =
        stream_count(contents) > 1 || std::ranges::any_of(contents.arrays, has_streams);
    if (user_.contains(own_key) || (has_several && !user_.contains(key_))) key_ = own_key;
  }

  [[nodiscard]] std::optional<BatchPosition> read() const {
    if (!user_.contains(key_)) return std::nullopt;
    return user_.at(key_).get<BatchPosition>();
  }

  void write(StateFile& source, const BatchPosition& position) {
    if (!user_.is_null() && !user_.is_object()) {
      refuse("its user data is not a JSON object, so the batches' position cannot join it");
    }
    if (would_round_) {
      refuse(
          "its user data has a number beyond 64 bits or 17 digits, which adding the batches' "
          "position would round; store it as a string, or pass --allow-loss",
          ErrorCode::would_lose_data);
    }
    user_[key_] = position;
    source.contents.user_json = user_.dump();
    source.contents.lone_state = false;
  }

 private:
  nlohmann::json user_;
  std::string key_ = "batches";
  bool would_round_ = false;
};

// What is not given is taken from the saved position. What contradicts it, restore() refuses.
BatchPosition read_request(const Arguments& arguments, const std::optional<BatchPosition>& saved) {
  BatchPosition request = saved.value_or(BatchPosition{});
  BatchOptions& options = request.options;
  const auto read = [&]<class Integer>(const char* name, Integer& value, bool has_default) {
    if (arguments.has(name) || !has_default) value = arguments.integer<Integer>(name);
  };
  read("--samples", request.samples, saved.has_value());
  read("--batch-size", options.batch_size, saved.has_value());
  read("--rank", options.rank, true);
  read("--world-size", options.world_size, true);
  options.shuffle |= arguments.has("--shuffle");
  options.last_batch =
      parse_last_batch(arguments.text("--last-batch", to_string(options.last_batch)));
  return request;
}

std::uint64_t batches_wanted(const Arguments& arguments, const BatchIndices& batches) {
  if (arguments.has("--count")) {
    if (arguments.has("--epochs")) refuse("give either -n or --epochs");
    return arguments.integer<std::uint64_t>("--count");
  }
  const std::uint64_t per_epoch = batches.batches_per_epoch();
  const std::uint64_t most = std::numeric_limits<std::uint64_t>::max() / per_epoch;
  const WideInteger epochs =
      arguments.has("--epochs") ? arguments.integer_within("--epochs", 1, most) : 1;
  return static_cast<std::uint64_t>(epochs) * per_epoch - batches.position().batch;
}

void write_batches(BatchIndices& batches, std::uint64_t count, Output& output) {
  Progress progress(count, "batches", output.is_terminal());
  std::string line;
  for (std::uint64_t i = 0; i < count; ++i) {
    line.clear();
    for (const std::uint64_t index : batches.next()) {
      line.append(line.empty() ? "" : " ").append(std::to_string(index));
    }
    output.write(line.append("\n"));
    progress.update(i + 1);
  }
}

// Runs `step`, and names the file in its errors.
template <class Step>
auto blaming(const StateFile& source, const Step& step) {
  try {
    return step();
  } catch (const Error& error) {
    refuse(display_name(source.path) + ": " + error.what(), error.code());
  }
}

Exit run_batches(const Arguments& arguments) {
  const bool needs_no_stream =
      !arguments.has("--shuffle") && !arguments.has("--seed") && !arguments.has("--state");
  StateFile source = needs_no_stream ? seeded_file(std::to_string(Engine::default_seed), arguments)
                                     : open_source(arguments);
  Snapshot stream = source.chosen_mt19937("batches are");
  PositionStore store(source, arguments.has("--allow-loss"));
  const std::optional<BatchPosition> saved = blaming(source, [&] { return store.read(); });
  BatchPosition position = read_request(arguments, saved);
  if (!needs_no_stream && !saved && !position.options.shuffle) {
    note("without --shuffle, the samples come in order whatever the seed");
  }
  BatchIndices batches(position.samples, position.options, Engine(stream.state));
  if (saved) blaming(source, [&] { batches.restore(stream.state, *saved); });
  const std::uint64_t count = batches_wanted(arguments, batches);

  const bool saves = arguments.has("--save");
  if (saves) blaming(source, [&] { store.write(source, position); });
  deliver_then_save(arguments, source, [&](Output& output) {
    write_batches(batches, count, output);
    position.epoch = batches.position().epoch;
    position.batch = batches.position().batch;
    stream.state = batches.snapshot();
    source.update(stream);
    if (saves) store.write(source, position);
  });
  return Exit::done;
}

}  // namespace

Command batches_command() {
  std::vector<Parameter> parameters = with_source_options(
      {{"--samples", "N", "how many samples the data set has; needed unless resuming"},
       {"--batch-size", "B", "samples in a batch, on each rank; needed unless resuming"},
       {"--shuffle", "", "a new order each epoch; needs --seed or --state"},
       {"--last-batch",
        "RULE",
        "what becomes of a short last batch (default keep)",
        {"keep", "drop", "wrap"}},
       {"--rank", "R", "whose batches to write (default 0)"},
       {"--world-size", "W", "how many ranks share each epoch (default 1)"},
       {.name = "--count", .value = "N", .help = "how many batches", .short_name = "-n"},
       {"--epochs", "E", "stop at the end of this many epochs (default 1)"}});
  // Only our own checkpoints hold the position.
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.name == "--to"; });
  return {.name = "batches",
          .summary = "List the sample indices of each batch",
          .details =
              "Each line is one batch. --save keeps the options and the place in the epoch, so "
              "that --state alone resumes. They are the user data 'batches', or 'batches/NAME' "
              "among several streams.",
          .parameters = parameters,
          .examples = {"twistate batches --samples 10 --batch-size 4 --shuffle --seed 1 -n 2 "
                       "--save at.json",
                       "twistate batches --state at.json"},
          .run = run_batches};
}

}  // namespace twistate::cli
