#include "twistate/crop.h"

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <random>
#include <vector>

#include "support/support.h"
#include "twistate/json.h"

namespace twistate::test {
namespace {

constexpr std::array<Box, 1> object{{{0.1F, 0.2F, 0.7F, 0.9F}}};
constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

// TensorFlow's words: Philox4x32-10 (Salmon et al., SC11), from a given block on.
class Philox {
 public:
  Philox(std::uint64_t seed, std::uint64_t seed2, std::uint64_t block)
      : seed_(seed), seed2_(seed2), word_(4 * block) {}

  std::uint32_t operator()() {
    const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
    const auto high = [](std::uint64_t x) { return static_cast<std::uint32_t>(x >> 32); };
    std::array x{low(word_ / 4), high(word_ / 4), low(seed2_), high(seed2_)};
    for (std::uint32_t round = 0; round < 10; ++round) {
      const std::uint64_t left = std::uint64_t{0xd2511f53} * x[0];
      const std::uint64_t right = std::uint64_t{0xcd9e8d57} * x[2];
      x = {high(right) ^ x[1] ^ (low(seed_) + round * 0x9e3779b9), low(right),
           high(left) ^ x[3] ^ (high(seed_) + round * 0xbb67ae85), low(left)};
    }
    return x[word_++ % 4];
  }

 private:
  std::uint64_t seed_;
  std::uint64_t seed2_;
  std::uint64_t word_;
};

Box box_at(const nlohmann::json& numbers, std::size_t i) {
  return {numbers.at(i), numbers.at(i + 1), numbers.at(i + 2), numbers.at(i + 3)};
}

TEST_CASE("fed Philox words, sample_crop gives TensorFlow's crops") {
  const char* larger = std::getenv("TWISTATE_CROPS");
  const auto fixture =
      nlohmann::json::parse(std::ifstream(larger ? larger : fixture_path("sampling/crops.json")));
  REQUIRE(fixture.at("cases").size() >= 20);
  for (const auto& recorded : fixture.at("cases")) {
    INFO(recorded.dump());
    const auto options = recorded.at("options").get<CropOptions>();
    std::vector<Box> boxes;
    for (const auto& corners : recorded.at("boxes")) boxes.push_back(box_at(corners, 0));
    std::uint64_t block = 0;
    for (const auto& result : recorded.at("results")) {
      // Each call of TensorFlow's reserves one block for each attempt.
      Philox words(recorded["seeds"][0], recorded["seeds"][1], block);
      block += static_cast<std::uint64_t>(options.max_attempts);
      const Crop crop =
          sample_crop(words, recorded["image"][0], recorded["image"][1], boxes, options);
      CHECK(crop ==
            Crop{result[0], result[1], result[2], result[3], box_at(result, 4), crop.fell_back});
    }
  }
}

TEST_CASE("std::mt19937 and Engine give the same crops") {
  std::mt19937 standard(9);
  Engine ours(9);
  for (int i = 0; i < 200; ++i) {
    CHECK(sample_crop(standard, 480, 640, object) == sample_crop(ours, 480, 640, object));
  }
  CHECK(standard() == ours());
  static_assert(!detail::gives_32_bit_words<std::mt19937_64>());
  static_assert(!detail::gives_32_bit_words<std::minstd_rand>());
}

TEST_CASE("a fallback is told apart from a crop that is the whole image") {
  Engine rng(1);
  const CropOptions whole{.aspect_ratio_range = {2, 2}, .area_range = {1, 1}};
  CHECK(sample_crop(rng, 10, 20, object, whole) == Crop{0, 0, 10, 20, {0, 0, 1, 1}, false});
  CHECK(rng == engine_after(1, 1));
  CHECK(sample_crop(rng, 20, 10, object, whole) == Crop{0, 0, 20, 10, {0, 0, 1, 1}, true});
  CHECK(rng == engine_after(1, 101));
}

TEST_CASE("a word that would bias an offset is drawn again") {
  // A 5 by 5 crop of 8 by 8 has three offsets, and 2^32 mod 3 is 1.
  Engine rng = scripted_engine({0, 0, 5, 1});
  const CropOptions options{.aspect_ratio_range = {1, 1}, .area_range = {0.35F, 0.4F}};
  const Crop crop = sample_crop(rng, 8, 8, object, options);
  CHECK(std::array{crop.y, crop.x, crop.height, crop.width} ==
        std::array<std::int64_t, 4>{2, 1, 5, 5});
}

TEST_CASE("huge images do not overflow") {
  Engine rng(3);
  const CropOptions options{.min_object_covered = 0.5F};
  for (const std::int64_t side : {50'000, 3'000'000, 0x7ffffffe}) {
    for (int i = 0; i < 200; ++i) {
      const Crop crop = sample_crop(rng, side, side, object, options);
      REQUIRE_FALSE(crop.fell_back);
      CHECK((crop.y >= 0 && crop.y + crop.height <= side));
      CHECK((crop.x >= 0 && crop.x + crop.width <= side));
      const Box box = crop.box;
      const float ratio = (box.x1 - box.x0) / (box.y1 - box.y0);
      CHECK((ratio > 0.749F && ratio < 1.331F));
      const float rows = std::min(box.y1, 0.7F) - std::max(box.y0, 0.1F);
      const float columns = std::min(box.x1, 0.9F) - std::max(box.x0, 0.2F);
      CHECK(rows * columns > 0.499F * 0.6F * 0.7F);
    }
    for (const float ratio : {1e-44F, 1e-20F, 1e20F, 3e38F}) {
      CHECK(sample_crop(rng, side, side, object, {.aspect_ratio_range = {ratio, ratio}}).fell_back);
    }
  }
}

TEST_CASE("bad crop arguments are refused before any word is drawn") {
  Engine rng(1);
  const auto refuses = [&](std::string_view fragment, const CropOptions& options,
                           std::int64_t height = 9, std::int64_t width = 9,
                           std::span<const Box> boxes = object) {
    check_error(ErrorCode::invalid_argument, fragment,
                [&] { sample_crop(rng, height, width, boxes, options); });
  };
  for (const float bad : {-1.0F, not_a_number}) {
    refuses("min_object_covered", {.min_object_covered = bad});
  }
  for (const float bad : {0.0F, not_a_number, std::numeric_limits<float>::infinity()}) {
    refuses("aspect_ratio_range", {.aspect_ratio_range = {1, bad}});
    refuses("area_range", {.area_range = {bad, 1}});
  }
  refuses("area_range is reversed", {.area_range = {0.9F, 0.1F}});
  refuses("max_attempts", {.max_attempts = 0});
  refuses("height", {}, 0);
  refuses("width", {}, 9, 0x7fffffff);
  refuses("use_image_if_no_bounding_boxes", {}, 9, 9, {});
  for (const float bad : {-0.1F, 1.1F, not_a_number}) {
    refuses("boxes[1]", {}, 9, 9, std::array{object[0], Box{0, 0, 1, bad}});
  }
  CHECK(rng == Engine(1));
  check_error(ErrorCode::invalid_argument, "max_attempts",
              [] { CropSampler({.max_attempts = -1}, 1).sample(9, 9, object); });
}

TEST_CASE("a CropSampler's stream is keyed by all bits of both seeds") {
  CropSampler sampler({}, -2, 7);
  Engine rng = Engine::keyed(0xfffffffffffffffe, {7});
  for (int i = 0; i < 20; ++i) {
    CHECK(sampler.sample(480, 640, object) == sample_crop(rng, 480, 640, object));
  }
  CHECK(sampler.seed() == -2);
  CHECK(CropSampler({}, 0, 7).seed() == 0);
  CHECK(CropSampler({}, 1).snapshot() != CropSampler({}, 0x100000001).snapshot());
}

TEST_CASE("two zero seeds give a random seed that repeats the run") {
  const CropSampler sampler;
  CHECK(sampler.seed() != CropSampler().seed());
  CHECK(CropSampler({}, sampler.seed()).snapshot() == sampler.snapshot());
}

TEST_CASE("a CropSampler resumes from its State") {
  CropSampler sampler({}, 5, 6);
  sampler.sample(100, 100, object);
  CropSampler built(sampler.options(), sampler.snapshot());
  CropSampler restored;
  restored.restore(sampler.snapshot());
  const Crop next = sampler.sample(480, 640, object);
  CHECK(built.sample(480, 640, object) == next);
  CHECK(restored.sample(480, 640, object) == next);
  CHECK(restored.seed() == 5);
}

}  // namespace
}  // namespace twistate::test
