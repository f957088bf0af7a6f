// Batches from arrays in memory, after Caffe's MemoryData layer, that can stop and resume anywhere.
//
// An epoch puts the samples in order (0, 1, 2..., or the stream's next fill_permutation) and deals
// them out in rounds: `batch_size` to rank 0, the next `batch_size` to rank 1, and so on. Give all
// ranks the same stream. Each then has the same number of batches, so none waits for another.
#pragma once

#if __cplusplus <= 201703L
#error "<twistate/batches.h> needs C++20; <twistate/random.h> works with C++17"
#else

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "twistate/engine.h"
#include "twistate/export.h"
#include "twistate/state.h"

namespace twistate {

// What becomes of an epoch's last samples when they are too few for a whole round.
enum class LastBatch {
  keep,  // short batches, shared evenly; one is empty if fewer samples are left than ranks
  drop,  // they are left out of this epoch
  wrap,  // whole batches, filled up from the start of this epoch's order
};

// "keep", "drop" or "wrap", and back. An unknown name is an Error that lists the choices.
TWISTATE_API std::string_view to_string(LastBatch last_batch) noexcept;
TWISTATE_API LastBatch parse_last_batch(std::string_view name);

struct BatchOptions {
  // Caffe's names and defaults: all four must be set. BatchIndices needs only the first.
  std::uint32_t batch_size = 0;  // samples in a batch, on each rank
  std::uint32_t channels = 0;
  std::uint32_t height = 0;
  std::uint32_t width = 0;

  bool shuffle = false;  // a new order each epoch
  LastBatch last_batch = LastBatch::keep;
  std::uint32_t rank = 0;
  std::uint32_t world_size = 1;  // the number of ranks

  bool operator==(const BatchOptions&) const = default;
};

// Which batch comes next, and of what. This and a State are a whole checkpoint.
struct BatchPosition {
  std::uint64_t epoch = 0;  // counted from 0
  std::uint64_t batch = 0;  // within the epoch, counted from 0
  std::uint64_t samples = 0;
  std::uint64_t data_digest = 0;  // tells data sets apart; 0 from BatchIndices, which sees no data
  BatchOptions options{};

  bool operator==(const BatchPosition&) const = default;
};

// The sample numbers of each batch, epoch after epoch, for data that is kept elsewhere.
class TWISTATE_API BatchIndices {
 public:
  // Shuffling needs `rng`, which is copied, and 8 bytes a sample.
  BatchIndices(std::uint64_t samples, const BatchOptions& options,
               const std::optional<Engine>& rng = {});

  // Valid until the next call of next().
  std::span<const std::uint64_t> next();

  [[nodiscard]] std::uint64_t batches_per_epoch() const noexcept { return batches_per_epoch_; }
  [[nodiscard]] BatchPosition position() const noexcept { return position_; }

  // The stream as it was before the shuffle of position().epoch.
  [[nodiscard]] State snapshot() const noexcept { return epoch_start_; }

  // Throws, naming the field and changing nothing, if the position was taken with other options or
  // another data set. Data digests are compared unless one of them is 0.
  void restore(const State& state, const BatchPosition& position);

 private:
  template <class Data, class Label>
  friend class Batches;

  // An array of the caller's. `bytes` is empty if the elements may hold padding.
  struct Array {
    std::size_t elements;
    std::span<const std::byte> bytes;
  };
  BatchIndices(Array data, Array labels, const BatchOptions& options,
               const std::optional<Engine>& rng);

  void shuffle_epoch();

  BatchPosition position_;
  std::uint64_t batches_per_epoch_;
  State epoch_start_;
  std::optional<State> epoch_end_;  // set while order_ is that of position_.epoch
  std::vector<std::uint64_t> order_;
  std::vector<std::uint64_t> indices_;
};

// Valid until the next call of next(). It holds labels.size() samples.
template <class Data, class Label>
struct Batch {
  std::span<const Data> data;  // [sample][channel][row][column]
  std::span<const Label> labels;
  std::span<const std::uint64_t> indices;  // where each sample is in the caller's arrays
};

// Borrows `data`, of channels * height * width elements a sample, and `labels`, of one a sample.
// A batch of consecutive samples points into those arrays. Any other is gathered into a buffer.
template <class Data, class Label = Data>
class Batches {
 public:
  Batches(std::span<const Data> data, std::span<const Label> labels, const BatchOptions& options,
          const std::optional<Engine>& rng = {})
      : indices_(describe(data), describe(labels), options, rng), data_(data), labels_(labels) {}

  Batch<Data, Label> next() {
    const std::span<const std::uint64_t> indices = indices_.next();
    return {select(data_, data_.size() / labels_.size(), indices, data_buffer_),
            select(labels_, 1, indices, label_buffer_), indices};
  }

  // As in BatchIndices. The data digest covers every label and up to 256 evenly spaced samples, as
  // they were at construction. It leaves out element types that may hold padding.
  [[nodiscard]] std::uint64_t batches_per_epoch() const noexcept {
    return indices_.batches_per_epoch();
  }
  [[nodiscard]] BatchPosition position() const noexcept { return indices_.position(); }
  [[nodiscard]] State snapshot() const noexcept { return indices_.snapshot(); }
  void restore(const State& state, const BatchPosition& position) {
    indices_.restore(state, position);
  }

 private:
  template <class T>
  static BatchIndices::Array describe(std::span<const T> array) {
    constexpr bool is_dense = std::has_unique_object_representations_v<T> ||
                              std::is_same_v<T, float> || std::is_same_v<T, double>;
    return {array.size(), is_dense ? std::as_bytes(array) : std::span<const std::byte>()};
  }

  template <class T>
  std::span<const T> select(std::span<const T> array, std::size_t sample_elements,
                            std::span<const std::uint64_t> indices, std::unique_ptr<T[]>& buffer) {
    if (indices.empty()) return {};
    const std::size_t elements = indices.size() * sample_elements;
    std::size_t run = 1;
    while (run < indices.size() && indices[run] == indices[0] + run) ++run;
    if (run == indices.size()) return array.subspan(indices[0] * sample_elements, elements);

    if (!buffer) buffer = std::make_unique<T[]>(indices_.indices_.size() * sample_elements);
    T* target = buffer.get();
    for (const std::uint64_t index : indices) {
      target = std::copy_n(array.data() + index * sample_elements, sample_elements, target);
    }
    return {buffer.get(), elements};
  }

  BatchIndices indices_;
  std::span<const Data> data_;
  std::span<const Label> labels_;
  std::unique_ptr<Data[]> data_buffer_;
  std::unique_ptr<Label[]> label_buffer_;
};

// Takes the element types from vectors, arrays and spans.
template <class DataArray, class LabelArray, class... Rng>
Batches(const DataArray&, const LabelArray&, const BatchOptions&, const Rng&...)
    -> Batches<typename DataArray::value_type, typename LabelArray::value_type>;

}  // namespace twistate

#endif
