// Writes torch.save files with only the opcodes and globals that torch.load's safe mode allows.
#include <bit>
#include <limits>

#include "base/byte_order.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/binary/pytorch.h"
#include "formats/io/archive.h"
#include "formats/pickle/opcodes.h"
#include "formats/pickle/torch_save.h"
#include "mt/window.h"

namespace twistate {
namespace tree {
namespace {

// Further slashes stay in the key, which reads back as the same name.
constexpr std::size_t max_levels = 32;

class Writer {
 public:
  Writer() {
    put(Opcode::proto);
    little_endian(2, 1);
  }

  void tensor(const Snapshot& snapshot) {
    const std::string key = concat(storages_.size());
    storages_.push_back({"archive/data/" + key, write_pytorch(snapshot)});
    global("torch._utils\n_rebuild_tensor_v2\n");
    put(Opcode::mark, Opcode::mark);
    text("storage");
    global("torch\nByteStorage\n");
    text(key);
    text("cpu");
    integer(pytorch_state_bytes);
    put(Opcode::tuple, Opcode::binpersid);
    integer(0);  // offset
    integer(pytorch_state_bytes);
    put(Opcode::tuple1);  // shape
    integer(1);
    put(Opcode::tuple1, Opcode::newfalse);  // strides and requires_grad
    global("collections\nOrderedDict\n");
    put(Opcode::empty_tuple, Opcode::reduce, Opcode::tuple, Opcode::reduce);
  }

  // The streams from `first` to `last`, whose names share their first `prefix` bytes.
  void dictionary(const Streams& streams, Streams::const_iterator first,
                  Streams::const_iterator last, std::size_t prefix, std::size_t level) {
    put(Opcode::empty_dict);
    while (first != last) {
      const std::string& name = first->first;
      const std::size_t slash = name.find('/', prefix);
      // A key cannot be both a stream and a folder: "a/b" stays one key if there is a stream "a".
      if (slash == std::string::npos || level == max_levels ||
          streams.contains(name.substr(0, slash))) {
        text(name.substr(prefix));
        report_progress("writing", written_++, streams.size());
        state((first++)->second);
      } else {
        const auto end = streams.lower_bound(name.substr(0, slash) + char{'/' + 1});
        text(name.substr(prefix, slash - prefix));
        dictionary(streams, first, end, slash + 1, level + 1);
        first = end;
      }
      put(Opcode::setitem);
    }
  }

  std::string finish() {
    put(Opcode::stop);
    storages_.insert(storages_.begin(),
                     {{"archive/data.pkl", std::move(pickle_)}, {"archive/byteorder", "little"}});
    storages_.push_back({"archive/version", "3\n"});
    return write_archive(storages_);
  }

 private:
  template <class... Opcodes>
  void put(Opcodes... opcodes) {
    ((pickle_ += static_cast<char>(opcodes)), ...);
  }

  void little_endian(std::uint64_t value, std::size_t bytes) {
    append_unsigned(pickle_, value, bytes, false);
  }

  void integer(std::uint64_t word) {
    if (word <= std::numeric_limits<std::int32_t>::max()) {
      put(Opcode::binint);
      return little_endian(word, 4);
    }
    put(Opcode::long1);
    little_endian(5, 1);
    little_endian(word, 5);
  }

  void real(double value) {
    put(Opcode::binfloat);
    append_unsigned(pickle_, std::bit_cast<std::uint64_t>(value), 8, true);
  }

  void text(std::string_view value) {
    put(Opcode::binunicode);
    little_endian(value.size(), 4);
    pickle_ += value;
  }

  void global(std::string_view lines) {
    put(Opcode::global);
    pickle_ += lines;
  }

  void marked_words(const State& state) {
    put(Opcode::mark);
    for (const std::uint32_t word : state.state) integer(word);
  }

  // Safe mode refuses ndarrays, and NumPy takes a list as well.
  void numpy_key(const State& state) {
    put(Opcode::empty_list);
    marked_words(state);
    put(Opcode::appends);
  }

  void numpy_tuple(const Snapshot& snapshot) {
    put(Opcode::mark);
    text("MT19937");
    numpy_key(snapshot.state);
    integer(position_of(snapshot.state));
    integer(snapshot.spare_normal.has_value());
    real(snapshot.spare_normal.value_or(0));
    put(Opcode::tuple);
  }

  void numpy_dictionary(const State& state) {
    put(Opcode::empty_dict, Opcode::mark);
    text("bit_generator");
    text("MT19937");
    text("state");
    put(Opcode::empty_dict, Opcode::mark);
    text("key");
    numpy_key(state);
    text("pos");
    integer(position_of(state));
    put(Opcode::setitems, Opcode::setitems);
  }

  void cpython_tuple(const Snapshot& snapshot) {
    integer(3);
    marked_words(snapshot.state);
    integer(position_of(snapshot.state));
    put(Opcode::tuple);
    snapshot.spare_normal ? real(*snapshot.spare_normal) : put(Opcode::none);
    put(Opcode::tuple3);
  }

  void state(const Snapshot& snapshot) {
    switch (snapshot.dialect) {
      case Dialect::numpy:
        return numpy_tuple(snapshot);
      case Dialect::numpy_generator:
        return numpy_dictionary(snapshot.state);
      case Dialect::cpython:
        return cpython_tuple(snapshot);
      case Dialect::native:
      case Dialect::pytorch:
      case Dialect::r:
        return tensor(snapshot);
    }
  }

  std::string pickle_;
  std::size_t written_ = 0;
  std::vector<ArchiveEntry> storages_;
};

}  // namespace
}  // namespace tree

std::string write_torch_save(const Snapshot& snapshot) {
  tree::Writer writer;
  writer.tensor(snapshot);
  return writer.finish();
}

std::string write_torch_save(const Streams& streams) {
  for (const auto& entry : streams) {
    require(is_utf8(entry.first), "the stream name ", quote(entry.first),
            " is not UTF-8, which Python needs");
  }
  tree::Writer writer;
  writer.dictionary(streams, streams.begin(), streams.end(), 0, 0);
  return writer.finish();
}

}  // namespace twistate
