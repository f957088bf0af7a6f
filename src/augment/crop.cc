// All arithmetic is in float, in TensorFlow's order, unless a comment says otherwise.
#include "twistate/crop.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/fail.h"
#include "mt/seeding.h"

namespace twistate {
namespace {

constexpr std::int64_t longest_side = 0x7ffffffe;

// Lengths stop here, beyond every image, so that the product of two cannot overflow.
constexpr float length_cap = 0x1p31F;

struct Rectangle {
  std::int64_t y;
  std::int64_t x;
  std::int64_t height;
  std::int64_t width;
};

float to_float(std::int64_t value) { return static_cast<float>(value); }

std::int64_t round_length(float length) { return std::llrint(std::min(length, length_cap)); }

float draw_unit(detail::WordSource words) {
  return static_cast<float>(words.draw(words.generator) & 0x7fffff) * 0x1p-23F;
}

// A bound of 1 takes a word too.
std::int64_t draw_below(detail::WordSource words, std::int64_t bound) {
  const auto range = static_cast<std::uint32_t>(bound);
  for (;;) {
    const std::uint32_t word = words.draw(words.generator);
    if (word >= (0U - range) % range) return word % range;
  }
}

// Stops one short of the far edge, as TensorFlow does.
std::int64_t draw_offset(detail::WordSource words, std::int64_t slack) {
  return slack > 0 ? draw_below(words, slack) : 0;
}

// One attempt, or nothing if whole pixels cannot make the ratio that it drew.
std::optional<Rectangle> propose(detail::WordSource words, const Rectangle& image,
                                 const CropOptions& options) {
  const auto [first_ratio, last_ratio] = options.aspect_ratio_range;
  // Some builds of TensorFlow fuse this step and some do not. It shows on very long sides.
  const float ratio = std::fma(draw_unit(words), last_ratio - first_ratio, first_ratio);
  if (ratio <= 0) return std::nullopt;

  const float min_area = options.area_range[0] * to_float(image.width) * to_float(image.height);
  const float max_area = options.area_range[1] * to_float(image.width) * to_float(image.height);
  const auto width_at = [&](std::int64_t height) { return round_length(to_float(height) * ratio); };
  const auto area_at = [&](std::int64_t height) { return to_float(width_at(height) * height); };

  std::int64_t tallest = round_length(std::sqrt(max_area / ratio));
  if (width_at(tallest) > image.width) {
    // This step alone is in double.
    const double widest = static_cast<double>(image.width) + 0.5 - double{1e-7F};
    tallest = static_cast<std::int64_t>(std::min(widest / double{ratio}, double{length_cap}));
    if (width_at(tallest) > image.width) --tallest;
  }
  tallest = std::min(tallest, image.height);

  std::int64_t height = std::min(round_length(std::sqrt(min_area / ratio)), tallest);
  if (height < tallest) height += draw_below(words, tallest - height + 1);
  if (area_at(height) < min_area) ++height;
  if (area_at(height) > max_area) --height;

  const std::int64_t width = width_at(height);
  const bool fits = width >= 1 && width <= image.width && height >= 1 && height <= image.height;
  if (!fits || area_at(height) < min_area || area_at(height) > max_area) return std::nullopt;
  const std::int64_t y = draw_offset(words, image.height - height);
  const std::int64_t x = draw_offset(words, image.width - width);
  return Rectangle{y, x, height, width};
}

// A flipped box has a negative side.
Rectangle in_pixels(const Box& box, const Rectangle& image) {
  const auto pixel = [](float fraction, std::int64_t side) {
    return static_cast<std::int64_t>(fraction * to_float(side));
  };
  const std::int64_t y = pixel(box.y0, image.height);
  const std::int64_t x = pixel(box.x0, image.width);
  return {y, x, pixel(box.y1, image.height) - y, pixel(box.x1, image.width) - x};
}

bool covers(const Rectangle& crop, const Rectangle& object, float min_fraction) {
  const std::int64_t area = object.height * object.width;
  if (area < 1) return false;
  const std::int64_t rows =
      std::min(crop.y + crop.height, object.y + object.height) - std::max(crop.y, object.y);
  const std::int64_t columns =
      std::min(crop.x + crop.width, object.x + object.width) - std::max(crop.x, object.x);
  const std::int64_t shared = rows > 0 && columns > 0 ? rows * columns : 0;
  return to_float(shared) / to_float(area) >= min_fraction;
}

Crop describe(const Rectangle& crop, const Rectangle& image, bool fell_back) {
  const float rows = to_float(image.height);
  const float columns = to_float(image.width);
  const Box box{to_float(crop.y) / rows, to_float(crop.x) / columns,
                to_float(crop.y + crop.height) / rows, to_float(crop.x + crop.width) / columns};
  return {crop.y, crop.x, crop.height, crop.width, box, fell_back};
}

void validate_image(std::int64_t height, std::int64_t width, std::span<const Box> boxes) {
  require(height >= 1 && height <= longest_side, "height must be from 1 to ", longest_side,
          ", not ", height);
  require(width >= 1 && width <= longest_side, "width must be from 1 to ", longest_side, ", not ",
          width);
  for (std::size_t i = 0; i < boxes.size(); ++i) {
    for (const float corner : {boxes[i].y0, boxes[i].x0, boxes[i].y1, boxes[i].x1}) {
      require(corner >= 0 && corner <= 1, "boxes[", i, "] must have coordinates from 0 to 1, not ",
              corner);
    }
  }
}

Engine seeded_engine(std::int64_t seed, std::int64_t seed2) {
  auto first = static_cast<std::uint64_t>(seed);
  while (first == 0 && seed2 == 0) first = seed_from_os();
  return Engine::keyed(first, {static_cast<std::uint64_t>(seed2)});
}

}  // namespace

void validate(const CropOptions& options) {
  require(options.min_object_covered >= 0, "min_object_covered must be at least 0, not ",
          options.min_object_covered);
  for (const float ratio : options.aspect_ratio_range) {
    require(ratio > 0 && std::isfinite(ratio),
            "aspect_ratio_range must be positive and finite, not ", ratio);
  }
  for (const float area : options.area_range) {
    require(area > 0 && area <= 1, "area_range must be above 0 and at most 1, not ", area);
  }
  require(options.area_range[0] <= options.area_range[1],
          "area_range is reversed: ", options.area_range[0], " is above ", options.area_range[1]);
  require(options.max_attempts > 0, "max_attempts must be positive, not ", options.max_attempts);
}

Crop detail::sample_crop(WordSource words, std::int64_t height, std::int64_t width,
                         std::span<const Box> boxes, const CropOptions& options) {
  validate(options);
  validate_image(height, width, boxes);
  require(!boxes.empty() || options.use_image_if_no_bounding_boxes,
          "boxes is empty: give a box, or set use_image_if_no_bounding_boxes");

  const Rectangle image{0, 0, height, width};
  const auto keeps_an_object = [&](const Rectangle& crop) {
    if (boxes.empty()) return covers(crop, image, options.min_object_covered);
    return std::any_of(boxes.begin(), boxes.end(), [&](const Box& box) {
      return covers(crop, in_pixels(box, image), options.min_object_covered);
    });
  };
  for (std::int32_t attempt = 0; attempt < options.max_attempts; ++attempt) {
    const std::optional<Rectangle> crop = propose(words, image, options);
    if (crop && keeps_an_object(*crop)) return describe(*crop, image, false);
  }
  return describe(image, image, true);
}

CropSampler::CropSampler(const CropOptions& options, std::int64_t seed, std::int64_t seed2)
    : CropSampler(options, seeded_engine(seed, seed2).snapshot()) {}

CropSampler::CropSampler(const CropOptions& options, const State& state)
    : rng_(state), options_(options) {
  validate(options);
}

Crop CropSampler::sample(std::int64_t height, std::int64_t width, std::span<const Box> boxes) {
  return sample_crop(rng_, height, width, boxes, options_);
}

}  // namespace twistate
