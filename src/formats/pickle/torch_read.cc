// The three containers of pickles: plain files, torch.save's ZIP archives and its legacy format.
#include <map>

#include "base/names.h"
#include "formats/io/archive.h"
#include "formats/pickle/opcodes.h"
#include "formats/pickle/torch_save.h"
#include "formats/pickle/unpickler.h"
#include "formats/tree/search.h"

namespace twistate {
namespace python {
namespace {

constexpr std::string_view legacy_magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

// The magic number is a pickle of its own. From protocol 4 on, a frame's header comes before it.
bool is_legacy(const ByteSource& source) {
  const std::size_t at = source.head(32).find(legacy_magic);
  return at == 2 || at == 11;
}

// A legacy storage, whose place is known only once the whole pickle has been read.
class Placeholder final : public ByteSource {
 public:
  std::size_t element_bytes = 1;
  SharedSource bytes;

  [[nodiscard]] std::uint64_t size() const override { return bytes ? bytes->size() : 0; }

 private:
  void read_within(std::uint64_t offset, std::span<char> out) const override {
    if (bytes) bytes->read(offset, out);
  }
};

// Five pickles (the magic number, a version, facts about the machine, the object and the keys of
// its storages), then each storage as a count and the elements.
Value read_legacy(const SharedSource& source, Heap& heap, Budget& budget) {
  std::map<std::string, std::shared_ptr<Placeholder>, std::less<>> storages;
  const auto filed = [&](const std::string& key, std::size_t element_bytes) -> SharedSource {
    std::shared_ptr<Placeholder>& storage = storages[key];
    if (!storage) storage = std::make_shared<Placeholder>();
    storage->element_bytes = element_bytes;
    return storage;
  };
  Rebuilder rebuilder(heap, budget, {.filed = filed});
  Cursor cursor(source);
  for (int i = 0; i < 3; ++i) unpickle(cursor, rebuilder);
  const Value root = unpickle(cursor, rebuilder);
  const Sequence* keys = as<Sequence>(unpickle(cursor, rebuilder));
  if (!keys || keys->rest.size() != storages.size()) {
    fail(ErrorCode::invalid_format, "the list of storages does not match the tensors");
  }
  for (const auto& [index, key] : keys->rest) {
    const auto found = storages.find(text_of(key));
    if (found == storages.end()) {
      fail(ErrorCode::invalid_format, "no tensor uses storage ", describe(key));
    }
    const std::uint64_t count = cursor.little_endian(8);
    cursor.require(count);  // so that the product cannot overflow
    found->second->bytes = cursor.skip(count * found->second->element_bytes);
  }
  return root;
}

// A tensor's storage in a plain pickle, opened only if the tensor's shape is of interest.
class EmbeddedStorage final : public Storage {
 public:
  EmbeddedStorage(SharedSource file, Budget& budget) : file_(std::move(file)), budget_(budget) {}

  ElementType element_type() override { return opened().element_type(); }
  std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) override {
    return opened().read(first, count, stride);
  }

 private:
  Storage& opened() {
    if (storage_) return *storage_;
    budget_.spend(file_->size());  // forged tensors could all refer to one long pickle
    Heap heap(64 << 10);
    const Array* array = is_legacy(*file_) ? as<Array>(read_legacy(file_, heap, budget_)) : nullptr;
    if (!array) fail(ErrorCode::invalid_format, "the bytes of a tensor are not a saved storage");
    storage_ = array->storage;
    return *storage_;
  }

  SharedSource file_;
  Budget& budget_;
  std::shared_ptr<Storage> storage_;
};

TensorData embedded_tensors(Budget& budget) {
  return {.embedded = [&budget](SharedSource bytes) {
    return std::make_shared<EmbeddedStorage>(std::move(bytes), budget);
  }};
}

// Several calls of pickle.dump on one file read as a list of their values.
Value read_plain(const SharedSource& source, Heap& heap, Budget& budget) {
  Rebuilder rebuilder(heap, budget, embedded_tensors(budget));
  Cursor cursor(source);
  const Value first = unpickle(cursor, rebuilder);
  const auto has_more = [&] {
    // A pipe or an editor may have added a line end.
    while (cursor.remaining() > 0 && (cursor.peek() == '\n' || cursor.peek() == '\r'))
      cursor.byte();
    return cursor.remaining() > 0;
  };
  if (!has_more()) return first;
  const Value all = heap.sequence();
  heap.append(all, first);
  while (has_more()) heap.append(all, unpickle(cursor, rebuilder));
  return all;
}

Contents read_zip(const ByteSource& source) {
  Budget budget(source.size());
  const std::unique_ptr<Archive> archive = open_archive(source, budget);
  const std::optional<std::string> folder = archive->folder_of("data.pkl");
  if (!folder) {
    fail(ErrorCode::invalid_format, "this ZIP archive is not from torch.save: it has no data.pkl");
  }
  const std::string order = *folder + "byteorder";
  if (archive->has(order) && archive->entry(order)->head(3) == "big") {
    fail(ErrorCode::unsupported, "this torch.save file is from a big-endian machine");
  }
  const SharedSource pickle = archive->entry(*folder + "data.pkl");
  Heap heap(budget.heap_bytes(pickle->size()));
  TensorData tensors = embedded_tensors(budget);
  tensors.filed = [&](const std::string& key, std::size_t /*element_bytes*/) {
    heap.charge(folder->size());
    return archive->entry(concat(*folder, "data/", key));
  };
  Rebuilder rebuilder(heap, budget, std::move(tensors));
  Cursor cursor(pickle);
  Contents contents = find_states(heap, unpickle(cursor, rebuilder), source.size());
  contents.format = Format::pt;
  return contents;
}

Contents read_unzipped(const ByteSource& source) {
  const SharedSource borrowed(SharedSource(), &source);
  Budget budget(source.size());
  Heap heap(budget.heap_bytes(source.size()));
  const bool legacy = is_legacy(source);
  Contents contents =
      find_states(heap, (legacy ? read_legacy : read_plain)(borrowed, heap, budget), source.size());
  contents.format = legacy ? Format::pt : Format::pickle;
  return contents;
}

}  // namespace
}  // namespace python

bool looks_like_zip(std::string_view head) {
  return head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06");
}

bool looks_like_pickle(std::string_view head) {
  using python::Opcode;
  if (head.size() < 3 || static_cast<Opcode>(head[0]) != Opcode::proto) return false;
  const auto protocol = static_cast<unsigned char>(head[1]);
  // A binary state may start with these two bytes too, as its seed or first word. What follows
  // there is seldom an opcode that can start a value.
  const auto opcode = static_cast<Opcode>(head[2]);
  if (protocol >= 4 && opcode == Opcode::frame) return protocol < 16;
  constexpr std::string_view starts =
      "(})]cNKMJGXTUBC\x82\x83\x84\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x96";
  return protocol >= 2 && protocol <= python::highest_protocol &&
         starts.find(head[2]) != std::string_view::npos;
}

Contents read_torch_save(const ByteSource& source) {
  return looks_like_zip(source.head(4)) ? python::read_zip(source) : python::read_unzipped(source);
}

Contents read_pickle(const ByteSource& source) { return read_torch_save(source); }

}  // namespace twistate
