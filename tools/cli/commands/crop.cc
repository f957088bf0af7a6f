#include "twistate/crop.h"

#include <algorithm>
#include <array>

#include "commands/commands.h"
#include "json_text.h"
#include "messages.h"
#include "seeds.h"
#include "source.h"

namespace twistate::cli {
namespace {

template <std::size_t Count>
std::array<float, Count> parse_floats(const std::string& name, const std::string& list) {
  const std::vector<double> numbers = parse_reals(name, list);
  if (numbers.size() != Count) {
    refuse(name + " takes " + count_of(Count, "number") + ", not " + quote(list));
  }
  std::array<float, Count> floats{};
  std::copy(numbers.begin(), numbers.end(), floats.begin());
  return floats;
}

CropOptions read_options(const Arguments& arguments) {
  CropOptions options;
  const auto read_range = [&](const std::string& name, std::array<float, 2>& range) {
    if (arguments.has(name)) range = parse_floats<2>(name, arguments.text(name));
  };
  read_range("--aspect-ratio-range", options.aspect_ratio_range);
  read_range("--area-range", options.area_range);
  options.min_object_covered =
      static_cast<float>(arguments.real("--min-object-covered", options.min_object_covered));
  options.max_attempts = arguments.integer<std::int32_t>("--max-attempts", options.max_attempts);
  options.use_image_if_no_bounding_boxes = arguments.has("--use-image-if-no-bounding-boxes");
  return options;
}

std::vector<Box> read_boxes(const Arguments& arguments) {
  std::vector<Box> boxes;
  for (const std::string& list : arguments.all("--box")) {
    const auto [y0, x0, y1, x1] = parse_floats<4>("--box", list);
    boxes.push_back({y0, x0, y1, x1});
  }
  if (boxes.empty() && !arguments.has("--use-image-if-no-bounding-boxes")) {
    refuse("give at least one --box, or --use-image-if-no-bounding-boxes");
  }
  return boxes;
}

StateFile open_crop_source(const Arguments& arguments) {
  if (!arguments.has("--seed2")) return open_source(arguments);
  if (arguments.has("--state")) refuse("--seed2 goes with --seed, not with --state");
  if (wants_mt19937_64(arguments)) refuse_mt19937_64("crops are");
  const auto seed = arguments.integer<std::int64_t>("--seed");
  const CropSampler sampler({}, seed, arguments.integer<std::int64_t>("--seed2"));
  if (sampler.seed() != seed) note("the seed is " + std::to_string(sampler.seed()));
  return StateFile::holding(Snapshot{sampler.snapshot()});
}

std::string crop_line(const Crop& crop) {
  return std::to_string(crop.y) + " " + std::to_string(crop.x) + " " + std::to_string(crop.height) +
         " " + std::to_string(crop.width) + "\n";
}

std::string crop_json(const Crop& crop) {
  const auto [y0, x0, y1, x1] = crop.box;
  return json_object(
      {{"y", std::to_string(crop.y)},
       {"x", std::to_string(crop.x)},
       {"height", std::to_string(crop.height)},
       {"width", std::to_string(crop.width)},
       {"box", json_array({real_text(y0), real_text(x0), real_text(y1), real_text(x1)})},
       {"fell_back", json_bool(crop.fell_back)}});
}

Exit run_crop(const Arguments& arguments) {
  const auto count = arguments.integer<std::uint64_t>("--count", 1);
  const auto height = arguments.integer<std::int64_t>("--height");
  const auto width = arguments.integer<std::int64_t>("--width");
  const CropOptions options = read_options(arguments);
  const std::vector<Box> boxes = read_boxes(arguments);
  const bool as_json = arguments.has("--json");
  StateFile source = open_crop_source(arguments);
  Snapshot stream = source.chosen_mt19937("crops are");
  std::uint64_t fallbacks = 0;
  deliver_then_save(arguments, source, [&](Output& output) {
    Engine rng(stream.state);
    Progress progress(count, "crops", output.is_terminal());
    if (as_json) output.write("[");
    for (std::uint64_t i = 0; i < count; ++i) {
      const Crop crop = sample_crop(rng, height, width, boxes, options);
      fallbacks += crop.fell_back ? 1 : 0;
      output.write(as_json ? (i == 0 ? "\n  " : ",\n  ") + crop_json(crop) : crop_line(crop));
      progress.update(i + 1);
    }
    if (as_json) output.write("\n]\n");
    stream.state = rng.snapshot();
    source.update(stream);
  });
  if (fallbacks != 0) {
    note(std::to_string(fallbacks) + " of " + count_of(count, "crop") +
         " fell back to the whole image, as no attempt met the constraints");
  }
  return Exit::done;
}

}  // namespace

Command crop_command() {
  return {
      .name = "crop",
      .summary = "Draw random crops that keep an object in view",
      .details =
          "TensorFlow's SampleDistortedBoundingBoxV2, with its option names and defaults. Each "
          "line is one crop: y, x, height and width in pixels.",
      .parameters = with_source_options(
          {{.name = "--height", .value = "H", .help = "the image's height", .required = true},
           {.name = "--width", .value = "W", .help = "the image's width", .required = true},
           {.name = "--box",
            .value = "Y0,X0,Y1,X1",
            .help = "an object, in fractions of the image; may be repeated",
            .repeats = true},
           {.name = "--count",
            .value = "N",
            .help = "how many crops (default 1)",
            .short_name = "-n"},
           {"--min-object-covered", "F", "the least share of one box in the crop (default 0.1)"},
           {"--aspect-ratio-range", "A,B", "the crop's width over its height (default 0.75,1.33)"},
           {"--area-range", "A,B", "the crop's share of the image (default 0.05,1)"},
           {"--max-attempts", "N", "tries before the whole image is taken (default 100)"},
           {"--use-image-if-no-bounding-boxes", "", "without a --box, the image is the object"},
           {"--seed2", "S", "seed as CropSampler does, from --seed and this"},
           json_flag()}),
      .examples = {"twistate crop --height 480 --width 640 --box 0.1,0.2,0.7,0.9 -n 3 --seed 1"},
      .run = run_crop};
}

}  // namespace twistate::cli
