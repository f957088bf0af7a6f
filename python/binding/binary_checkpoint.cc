// What _binary.py builds on. Arrays come and go as their bytes.
#include "binary_checkpoint.h"

#include <algorithm>

#include "parts.h"

namespace twistate::binding {
namespace {

// A sequence's streams, taken a batch at a time so that the GIL changes hands seldom.
template <class AnySnapshot>
class StreamBatches {
 public:
  StreamBatches(nb::handle sources, std::size_t count)
      : sources_(nb::borrow(sources)), count_(count) {}

  // Called in order, without the GIL.
  const AnySnapshot& at(std::size_t index) {
    if (index % batch_size == 0) fetch(index);
    return batch_[index % batch_size];
  }

 private:
  static constexpr std::size_t batch_size = 1024;

  void fetch(std::size_t first) {
    const auto gil = park_at_shutdown([] { return std::make_unique<nb::gil_scoped_acquire>(); });
    batch_.clear();
    for (std::size_t i = first; i < std::min(count_, first + batch_size); ++i)
      batch_.push_back(std::get<AnySnapshot>(to_any_snapshot(sources_[nb::int_(i)])));
  }

  nb::object sources_;
  std::size_t count_;
  std::vector<AnySnapshot> batch_;
};

void add_streams(Writer& self, nb::handle name, nb::handle sources) {
  const std::size_t count = nb::len(sources);
  std::visit(
      [&]<class Stream>(const Stream& /*first*/) {
        const auto batches = std::make_shared<StreamBatches<Stream>>(sources, count);
        self.writer.add_streams(to_text(name, "an array's name"), count,
                                [batches](std::size_t i) { return batches->at(i); });
      },
      count == 0 ? AnySnapshot() : to_any_snapshot(sources[nb::int_(0)]));
}

void add_array(Writer& self, nb::handle name, std::string_view type, nb::handle shape,
               nb::handle bytes) {
  const ArrayInfo info{parse_element_type(type), to_integers<std::uint64_t>(shape, "shape")};
  const Array& array = self.arrays.emplace_back(Array::borrow(bytes, "array", {}, false));
  self.writer.add_array(to_text(name, "an array's name"), info, array.span<const char>().data(),
                        info.elements());
}

void bind_writer(nb::module_& module) {
  nb::class_<Writer>(module, "_Writer", nb::is_final())
      .def(nb::init<>())
      .def(
          "add_stream",
          [](Writer& self, nb::handle name, nb::handle source) {
            const std::string text = to_text(name, "a stream's name");
            std::visit([&](const auto& one) { self.writer.add_stream(text, one); },
                       to_any_snapshot(source));
          },
          "name"_a.none(), "source"_a.none())
      .def("add_streams", add_streams, "name"_a.none(), "sources"_a)
      .def("add_array", add_array, "name"_a.none(), "type"_a, "shape"_a, "data"_a)
      .def(
          "set_user_json",
          [](Writer& self, std::string_view json) { self.writer.set_user_json(json); }, "json"_a)
      .def(
          "set_label",
          [](Writer& self, nb::handle key, nb::handle value) {
            self.writer.set_label(to_text(key, "a label's key"), to_text(value, "a label"));
          },
          "key"_a.none(), "value"_a.none())
      .def(
          "save",
          [](const Writer& self, nb::handle path, bool allow_loss) {
            const std::string file = to_path(path);
            without_gil([&] { self.writer.save(file, {.allow_loss = allow_loss}); },
                        Handlers::wait);
          },
          "path"_a, "allow_loss"_a)
      .def("encode", [](const Writer& self) {
        std::string bytes;
        without_gil([&] { self.writer.encode([&](std::string_view piece) { bytes += piece; }); });
        return nb::bytes(bytes.data(), bytes.size());
      });
}

nb::tuple shape_of(const ArrayInfo& array) {
  nb::list lengths;
  for (const std::uint64_t length : array.shape) lengths.append(length);
  return nb::tuple(lengths);
}

template <class AnySnapshot>
nb::list read_streams(const CheckpointReader& reader, const std::string& name, Rows rows) {
  nb::list all;
  for (const auto& one : without_gil([&] { return reader.read<AnySnapshot>(name, rows); }))
    all.append(to_object(one));
  return all;
}

void bind_reader(nb::module_& module) {
  using Reader = CheckpointReader;
  nb::class_<Reader>(module, "_Reader", nb::is_final())
      .def_static(
          "open",
          [](nb::handle path) {
            const std::string file = to_path(path);
            return without_gil([&] { return Reader(file); });
          },
          "path"_a)
      .def_static(
          "decode",
          [](const nb::bytes& data) { return Reader::decode(std::string(view_of(data))); },
          "data"_a)
      .def("verify", [](const Reader& self) { without_gil([&] { self.verify(); }); })
      .def("user_json", &Reader::user_json)
      .def("labels",
           [](const Reader& self) {
             nb::dict labels;
             for (const auto& [key, value] : self.labels())
               labels[to_python(key)] = to_python(value);
             return labels;
           })
      .def("arrays",
           [](const Reader& self) {
             nb::dict arrays;
             for (const auto& [name, array] : self.arrays())
               arrays[to_python(name)] = array_record(array);
             return arrays;
           })
      .def(
          "array",
          [](const Reader& self, nb::handle name) {
            return array_record(self.array(to_text(name, "name")));
          },
          "name"_a)
      .def("stream_names",
           [](const Reader& self) {
             nb::list names;
             for (const std::string& name : self.stream_names()) names.append(to_python(name));
             return names;
           })
      .def("streams",
           [](const Reader& self) {
             nb::dict streams;
             self.read_named_streams([&](std::string_view name, const auto& snapshot) {
               check_signals();
               streams[to_python(name)] = to_object(snapshot);
             });
             return streams;
           })
      .def(
          "stream",
          [](const Reader& self, nb::handle name) {
            const std::string text = to_text(name, "name");
            return to_object(without_gil([&] { return any_stream(self, text); }));
          },
          "name"_a)
      .def(
          "read_streams",
          [](const Reader& self, const std::string& name, std::uint64_t first,
             std::uint64_t count) {
            const bool is_wide = self.array(name).type == ElementType::mt19937_64;
            return (is_wide ? read_streams<Snapshot64> : read_streams<Snapshot>)(self, name,
                                                                                 {first, count});
          },
          "name"_a, "first"_a, "count"_a)
      .def(
          "read",
          [](const Reader& self, const std::string& name, std::uint64_t first, std::uint64_t count,
             nb::handle bytes) {
            const ArrayInfo& info = self.array(name);
            const Array into = Array::borrow(bytes, "out", {}, true);
            without_gil([&] {
              self.read(name, {first, count}, info.type, into.span<char>().data(),
                        count * info.row_elements());
            });
          },
          "name"_a, "first"_a, "count"_a, "data"_a);
}

}  // namespace

nb::object array_record(const ArrayInfo& array) {
  return record("ArrayInfo")(to_string(array.type), shape_of(array));
}

AnySnapshot any_stream(const CheckpointReader& reader, std::string_view name) {
  if (reader.stream_type(name) == ElementType::mt19937_64) return reader.stream64(name);
  return reader.stream(name);
}

void bind_binary_checkpoint(nb::module_& module) {
  bind_writer(module);
  bind_reader(module);
  nb::class_<StoredArray>(module, "StoredArray", nb::is_final(),
                          "An array as load() gives it, to be compared or saved again.")
      .def_prop_ro("type", [](const StoredArray& self) { return to_string(self.type); })
      .def_prop_ro("shape", [](const StoredArray& self) { return shape_of(self); })
      .def("__repr__",
           [](const StoredArray& self) { return "<twistate.StoredArray " + to_string(self) + ">"; })
      .attr("__module__") = "twistate";
}

}  // namespace twistate::binding
