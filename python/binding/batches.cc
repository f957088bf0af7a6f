// What a data loader needs: batches, crops and the log transform.
#include "twistate/batches.h"

#include "arrays.h"
#include "options.h"
#include "parts.h"
#include "shared.h"
#include "twistate/crop.h"
#include "twistate/log_transform.h"

namespace twistate::binding {
namespace {

std::optional<Engine> to_optional_engine(nb::handle rng) {
  return rng.is_none() ? std::nullopt : std::optional(Engine(to_state(rng)));
}

// The library's spans last only until the next batch, so Python gets copies.
nb::object copy_to_array(std::span<const std::byte> bytes, nb::handle shape, Dtype dtype) {
  const Array array = Array::empty(shape, dtype);
  const std::span<std::byte> target = array.span<std::byte>();
  without_gil([&] { std::copy(bytes.begin(), bytes.end(), target.begin()); });
  return array.object();
}

nb::object copy_indices(std::span<const std::uint64_t> indices) {
  return copy_to_array(std::as_bytes(indices), nb::int_(indices.size()), dtype_of<std::int64_t>);
}

// Batches<Data, Label>, whatever the two types.
class AnyBatches {
 public:
  using Bytes = Batch<std::byte, std::byte>;

  virtual ~AnyBatches() = default;
  virtual Bytes next() = 0;
  [[nodiscard]] virtual std::uint64_t batches_per_epoch() const = 0;
  [[nodiscard]] virtual BatchPosition position() const = 0;
  [[nodiscard]] virtual State snapshot() const = 0;
  virtual void restore(const State& state, const BatchPosition& position) = 0;

  Array data;
  Array labels;
};

// Elements are only moved, so an unsigned integer stands for each type of its size.
template <class Data, class Label>
class SizedBatches final : public AnyBatches {
 public:
  SizedBatches(const Array& data, const Array& labels, const BatchOptions& options,
               const std::optional<Engine>& rng)
      : batches_(data.span<const Data>(), labels.span<const Label>(), options, rng) {}

  Bytes next() override {
    const Batch<Data, Label> batch = batches_.next();
    return {std::as_bytes(batch.data), std::as_bytes(batch.labels), batch.indices};
  }
  [[nodiscard]] std::uint64_t batches_per_epoch() const override {
    return batches_.batches_per_epoch();
  }
  [[nodiscard]] BatchPosition position() const override { return batches_.position(); }
  [[nodiscard]] State snapshot() const override { return batches_.snapshot(); }
  void restore(const State& state, const BatchPosition& position) override {
    batches_.restore(state, position);
  }

 private:
  Batches<Data, Label> batches_;
};

template <class Make>
std::shared_ptr<AnyBatches> with_element_of(const Array& array, const Make& make) {
  switch (array.dtype().bytes) {
    case 1:
      return make(std::uint8_t{});
    case 2:
      return make(std::uint16_t{});
    case 4:
      return make(std::uint32_t{});
    default:
      return make(std::uint64_t{});
  }
}

void make_batches(Shared<AnyBatches>* self, nb::handle data_array, nb::handle label_array,
                  const BatchOptions& options, nb::handle source) {
  Array data = Array::borrow(data_array, "data", {}, false);
  Array labels = Array::borrow(label_array, "labels", {}, false);
  const std::optional<Engine> rng = to_optional_engine(source);
  const auto batches = with_element_of(data, [&](auto datum) {
    return with_element_of(labels, [&](auto label) {
      using Sized = SizedBatches<decltype(datum), decltype(label)>;
      return std::shared_ptr<AnyBatches>(
          static_cast<AnyBatches*>(new Sized(data, labels, options, rng)));
    });
  });
  batches->data = std::move(data);
  batches->labels = std::move(labels);
  new (self) Shared<AnyBatches>(batches);
}

nb::object next_batch(AnyBatches& batches) {
  const AnyBatches::Bytes batch = without_gil([&] { return batches.next(); }, Handlers::wait);
  const BatchOptions options = batches.position().options;
  const std::size_t samples = batch.indices.size();
  const nb::tuple shape = nb::make_tuple(samples, options.channels, options.height, options.width);
  return record("Batch")(copy_to_array(batch.data, shape, batches.data.dtype()),
                         copy_to_array(batch.labels, nb::int_(samples), batches.labels.dtype()),
                         copy_indices(batch.indices));
}

template <class T>
void def_position(nb::class_<Shared<T>>& type) {
  using Self = Shared<T>;
  def_snapshot(type);
  type.def_prop_ro("batches_per_epoch",
                   [](const Self& self) { return self.unlocked().batches_per_epoch(); });
  type.def_prop_ro("_lock", &Self::lock);
  type.def(
      "position",
      [](const Self& self) {
        return to_python(self.locked([](const T& batches) { return batches.position(); }));
      },
      "Which batch comes next, as JSON data. This and snapshot() are a whole checkpoint.");
  type.def(
      "restore",
      [](const Self& self, nb::handle source, nb::handle position) {
        const State state = to_state(source);
        const BatchPosition place = to_position(position);
        self.released([&](T& batches) { batches.restore(state, place); });
      },
      "source"_a, "position"_a);
}

void bind_batch_classes(nb::module_& module) {
  using Indices = Shared<BatchIndices>;
  auto indices = public_class<Indices>(module, "twistate", "BatchIndices",
                                       "The sample numbers of each batch, epoch after epoch.");
  indices.def(
      "__init__",
      [](Indices* self, nb::handle samples, const BatchOptions& options, nb::handle rng) {
        const auto count = to_integer<std::uint64_t>(samples, "samples");
        new (self) Indices(std::make_shared<BatchIndices>(count, options, to_optional_engine(rng)));
      },
      "samples"_a, "options"_a, "rng"_a = nb::none());
  indices.def("next", [](const Indices& self) {
    return self.locked([](BatchIndices& batches) {
      return copy_indices(without_gil([&] { return batches.next(); }, Handlers::wait));
    });
  });
  def_position(indices);

  using Self = Shared<AnyBatches>;
  auto batches = public_class<Self>(module, "twistate", "Batches",
                                    "Batches from two borrowed arrays, epoch after epoch.");
  batches.def("__init__", make_batches, "data"_a, "labels"_a, "options"_a, "rng"_a = nb::none());
  batches.def("next", [](const Self& self) { return self.locked(next_batch); });
  batches.def_prop_ro("data", [](const Self& self) { return self.unlocked().data.object(); });
  batches.def_prop_ro("labels", [](const Self& self) { return self.unlocked().labels.object(); });
  def_position(batches);
}

// Calls sample(height, width, boxes), and describes the Crop.
template <class Sample>
nb::object crop(nb::handle height, nb::handle width, nb::handle boxes, const Sample& sample) {
  const Array corners = Array::read(boxes, "boxes", {dtype_of<float>});
  const std::span<const float> values = corners.span<const float>();
  if (!values.empty() && (corners.shape().empty() || corners.shape().back() != 4)) {
    refuse("boxes must be rows of four numbers: y0, x0, y1, x1");
  }
  std::vector<Box> all;
  for (std::size_t i = 0; i < values.size(); i += 4) {
    all.push_back({values[i], values[i + 1], values[i + 2], values[i + 3]});
  }
  const auto rows = to_integer<std::int64_t>(height, "height");
  const Crop found = sample(rows, to_integer<std::int64_t>(width, "width"), all);
  const nb::object box = record("Box")(found.box.y0, found.box.x0, found.box.y1, found.box.x1);
  return record("Crop")(found.y, found.x, found.height, found.width, box, found.fell_back);
}

void bind_crops(nb::module_& module) {
  module.def(
      "sample_crop",
      [](nb::handle source, nb::handle height, nb::handle width, nb::handle boxes,
         const CropOptions& options) {
        if (!nb::isinstance<SharedEngine>(source)) {
          refuse_type("rng", "an Engine, since crops are for mt19937 only", source);
        }
        const auto& engine = nb::cast<const SharedEngine&>(source);
        return crop(height, width, boxes, [&](const auto&... image) {
          return engine.released([&](Engine& rng) { return sample_crop(rng, image..., options); });
        });
      },
      "rng"_a, "height"_a, "width"_a, "boxes"_a, "options"_a = CropOptions{},
      "A random crop that keeps one of the boxes in view, as TensorFlow draws it.");

  using Self = Shared<CropSampler>;
  auto type = public_class<Self>(module, "twistate", "CropSampler",
                                 "sample_crop with a stream of its own.");
  type.def(
      "__init__",
      [](Self* self, const CropOptions& options, nb::handle seed, nb::handle seed2) {
        const auto second = to_integer<std::int64_t>(seed2, "seed2");
        if (!is_integer(seed) && second != 0) refuse("seed2 cannot go with a state");
        new (self) Self(is_integer(seed)
                            ? CropSampler(options, to_integer<std::int64_t>(seed, "seed"), second)
                            : CropSampler(options, to_state(seed)));
      },
      "options"_a = CropOptions{}, "seed"_a = 0, "seed2"_a = 0,
      "If both seeds are 0, the operating system chooses seed. A state may stand for the two.");
  type.def(
      "sample",
      [](const Self& self, nb::handle height, nb::handle width, nb::handle boxes) {
        return crop(height, width, boxes, [&](const auto&... image) {
          return self.released([&](CropSampler& sampler) { return sampler.sample(image...); });
        });
      },
      "height"_a, "width"_a, "boxes"_a = nb::tuple());
  type.def_prop_ro("options", [](const Self& self) { return self.unlocked().options(); });
  type.def_prop_ro("seed", [](const Self& self) {
    return self.locked([](const CropSampler& sampler) { return sampler.seed(); });
  });
  def_snapshot(type);
  def_restore(type, to_state);
}

nb::object transform(nb::handle values, nb::handle target, const LogOptions& options) {
  const Array in = Array::borrow(values, "values", {dtype_of<float>, dtype_of<double>}, false);
  const Array out = target.is_none() ? Array::empty(in.shape_tuple(), in.dtype())
                                     : Array::borrow(target, "out", {in.dtype()}, true);
  without_gil([&] {
    in.dtype() == dtype_of<float>
        ? log_transform(in.span<const float>(), out.span<float>(), options)
        : log_transform(in.span<const double>(), out.span<double>(), options);
  });
  return out.object();
}

}  // namespace

void bind_batches(nb::module_& module) {
  bind_batch_classes(module);
  bind_crops(module);
  module.def("log_transform", transform, "values"_a, "out"_a = nb::none(),
             "options"_a = LogOptions{},
             "The elementwise logarithm, in out, which may be values itself, or in a new array.");
}

}  // namespace twistate::binding
