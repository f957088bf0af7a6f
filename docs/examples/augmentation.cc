// An augmentation pipeline (batches, crops, noise, log) that is stopped in the middle of an epoch
// and resumed from a checkpoint file. The result is that of an unbroken run, to the bit.
//
//   augmentation CHECKPOINT_FILE
#include <twistate/checkpoint.h>
#include <twistate/twistate.h>

#include <algorithm>
#include <iostream>
#include <span>
#include <string>
#include <vector>

namespace {

constexpr std::uint32_t images = 50;
constexpr std::uint32_t side = 32;
constexpr std::size_t image_pixels = std::size_t{side} * side;

struct DataSet {
  std::vector<float> pixels = std::vector<float>(images * image_pixels);
  std::vector<int> labels = std::vector<int>(images);
};

DataSet make_data_set() {
  DataSet set;
  twistate::Engine rng(1);
  twistate::fill_uniform(rng, set.pixels, 0.0F, 255.0F);
  for (std::size_t i = 0; i < images; ++i) set.labels[i] = static_cast<int>(i % 10);
  return set;
}

// What a model would be trained on.
struct Example {
  std::vector<float> pixels;
  int label;

  bool operator==(const Example&) const = default;
};

class Pipeline {
 public:
  // Each stage has a stream of its own, so a change to one leaves the others' numbers alone.
  Pipeline(const DataSet& set, std::uint32_t seed)
      : batches_(set.pixels, set.labels,
                 {.batch_size = 8, .channels = 1, .height = side, .width = side, .shuffle = true},
                 twistate::Engine::keyed(seed, {0})),
        crops_({.area_range = {0.25F, 1.0F}, .use_image_if_no_bounding_boxes = true}, seed, 1),
        noise_(twistate::Engine::keyed(seed, {2})) {}

  void run(int steps, std::vector<Example>& examples) {
    for (int step = 0; step < steps; ++step) {
      const twistate::Batch<float, int> batch = batches_.next();
      for (std::size_t i = 0; i < batch.labels.size(); ++i) {
        const std::span<const float> image = batch.data.subspan(i * image_pixels, image_pixels);
        examples.push_back({augment(image), batch.labels[i]});
      }
    }
  }

  void save(const std::string& path) const {
    twistate::Checkpoint checkpoint;
    checkpoint.streams["order"] = {batches_.snapshot()};
    checkpoint.streams["crops"] = {crops_.snapshot()};
    checkpoint.streams["noise"] = {noise_.snapshot()};
    checkpoint.user["batches"] = batches_.position();
    twistate::save(path, checkpoint);
  }

  void resume(const std::string& path) {
    const twistate::Checkpoint checkpoint = twistate::load_checkpoint(path);
    batches_.restore(checkpoint.stream("order").state,
                     checkpoint.user.at("batches").get<twistate::BatchPosition>());
    crops_.restore(checkpoint.stream("crops").state);
    noise_.restore(checkpoint.stream("noise").state);
  }

  [[nodiscard]] twistate::BatchPosition position() const { return batches_.position(); }

 private:
  std::vector<float> augment(std::span<const float> image) {
    const twistate::Crop crop = crops_.sample(side, side);
    std::vector<float> pixels;
    for (std::int64_t row = crop.y; row < crop.y + crop.height; ++row) {
      const auto first = image.begin() + row * side + crop.x;
      pixels.insert(pixels.end(), first, first + crop.width);
    }
    std::vector<float> noise(pixels.size());
    twistate::fill_normal(noise_, noise, 0.0F, 4.0F);
    for (std::size_t i = 0; i < pixels.size(); ++i) {
      pixels[i] = std::max(pixels[i] + noise[i], 0.0F);
    }
    twistate::log_transform(pixels, pixels, {.base = 2, .shift = 1});
    return pixels;
  }

  twistate::Batches<float, int> batches_;
  twistate::CropSampler crops_;
  twistate::Engine noise_;
};

bool resumes_exactly(const std::string& path) {
  const DataSet set = make_data_set();
  std::vector<Example> unbroken;
  Pipeline(set, 42).run(21, unbroken);

  std::vector<Example> interrupted;
  {
    Pipeline first(set, 42);
    first.run(10, interrupted);
    first.save(path);
  }
  Pipeline second(set, 7);  // The seed no longer matters: the file has it all.
  second.resume(path);
  std::cout << "resumed at batch " << second.position().batch << " of epoch "
            << second.position().epoch << '\n';
  second.run(11, interrupted);

  const bool same = interrupted == unbroken;
  std::cout << interrupted.size() << " examples, " << (same ? "equal to" : "different from")
            << " the unbroken run\n";
  return same;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: augmentation CHECKPOINT_FILE\n";
    return 2;
  }
  try {
    return resumes_exactly(argv[1]) ? 0 : 1;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
}
