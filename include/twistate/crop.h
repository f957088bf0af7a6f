// Random crops that keep an object in view: TensorFlow's SampleDistortedBoundingBoxV2.
//
// Given the same words, the crops are those of TensorFlow 2.19 built with fused multiply-add, on
// every platform of ours. Areas are 64 bits wide here, so images of 2^31 pixels and more work too.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/crop.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/state.h"

namespace twistate {

// A rectangle in fractions of the image's height and width, each from 0 to 1.
struct Box {
  float y0;
  float x0;
  float y1;
  float x1;

  bool operator==(const Box&) const = default;
};

// TensorFlow's names and defaults.
struct CropOptions {
  float min_object_covered = 0.1F;  // the crop holds at least this fraction of one of the boxes
  std::array<float, 2> aspect_ratio_range{0.75F, 1.33F};  // width / height, in either order
  std::array<float, 2> area_range{0.05F, 1.0F};           // fractions of the image, in (0, 1]
  std::int32_t max_attempts = 100;
  bool use_image_if_no_bounding_boxes = false;  // otherwise having no boxes is an Error

  bool operator==(const CropOptions&) const = default;
};

struct Crop {
  std::int64_t y;  // TensorFlow's `begin`, in pixels
  std::int64_t x;
  std::int64_t height;  // TensorFlow's `size`
  std::int64_t width;
  Box box;         // TensorFlow's `bboxes`: the same rectangle in fractions
  bool fell_back;  // every attempt failed, so this is the whole image

  bool operator==(const Crop&) const = default;
};

// Throws Error (invalid_argument), naming the field, where TensorFlow refuses the options, and for
// an infinite aspect ratio or a reversed area_range, with which no attempt could succeed.
TWISTATE_API void validate(const CropOptions& options);

namespace detail {

// Lets the library draw from the caller's generator, so that no arithmetic is compiled here.
struct WordSource {
  void* generator;
  std::uint32_t (*draw)(void* generator);
};

TWISTATE_API Crop sample_crop(WordSource words, std::int64_t height, std::int64_t width,
                              std::span<const Box> boxes, const CropOptions& options);

// Looks at the range where one is declared, as std::mt19937 may return a 64-bit type.
template <class Generator>
constexpr bool gives_32_bit_words() {
  if constexpr (requires { Generator::max() - Generator::min(); }) {
    return Generator::min() == 0 && Generator::max() == 0xffffffff;
  } else {
    return std::is_same_v<std::invoke_result_t<Generator&>, std::uint32_t>;
  }
}

}  // namespace detail

// Draws a crop of an image whose sides are from 1 to 2^31 - 2 pixels. `rng` is any generator of
// uniform 32-bit words: an Engine, a std::mt19937, or a function object that returns uint32_t.
// An attempt takes one to four words, and rarely more. Bad arguments throw before any is drawn.
template <class Generator>
Crop sample_crop(Generator& rng, std::int64_t height, std::int64_t width,
                 std::span<const Box> boxes, const CropOptions& options = {}) {
  static_assert(detail::gives_32_bit_words<Generator>(),
                "sample_crop needs a generator whose values span exactly 0 to 2^32 - 1");
  Generator* address = &rng;
  const auto draw = [](void* erased) {
    return static_cast<std::uint32_t>((**static_cast<Generator**>(erased))());
  };
  return detail::sample_crop({static_cast<void*>(&address), draw}, height, width, boxes, options);
}

// sample_crop with a stream of its own: Engine::keyed(seed, {seed2}), negative seeds taken modulo
// 2^64. TensorFlow draws from Philox, so the same seeds give other crops there.
class TWISTATE_API CropSampler {
 public:
  // If both seeds are zero, `seed` comes from the operating system, and seed() tells which it was.
  explicit CropSampler(const CropOptions& options = {}, std::int64_t seed = 0,
                       std::int64_t seed2 = 0);
  CropSampler(const CropOptions& options, const State& state);

  Crop sample(std::int64_t height, std::int64_t width, std::span<const Box> boxes = {});

  [[nodiscard]] const CropOptions& options() const noexcept { return options_; }

  // With the same `seed2`, this repeats the run. Snapshots record it.
  [[nodiscard]] std::int64_t seed() const noexcept {
    return static_cast<std::int64_t>(snapshot().seed);
  }

  // The State is all that changes from one crop to the next.
  [[nodiscard]] State snapshot() const noexcept { return rng_.snapshot(); }
  void restore(const State& state) { rng_.restore(state); }

 private:
  Engine rng_;
  CropOptions options_;
};

}  // namespace twistate

#endif
