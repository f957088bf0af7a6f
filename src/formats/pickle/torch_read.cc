// The three containers of pickles: plain files, torch.save's ZIP archives and its legacy format.
// A file may hold any of them in a row.
#include <algorithm>
#include <map>

#include "base/file_marks.h"
#include "base/naming.h"
#include "base/progress.h"
#include "formats/io/archive.h"
#include "formats/io/edits.h"
#include "formats/io/zip_bounds.h"
#include "formats/pickle/torch_save.h"
#include "formats/pickle/unpickler.h"
#include "formats/table.h"
#include "formats/tree/search.h"

namespace twistate {
namespace tree {
namespace {

constexpr std::string_view legacy_magic = "\x8a\x0a\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19.";

// The magic number is a pickle of its own. From protocol 4 on, a frame's header comes before it.
bool is_legacy(Cursor& cursor) {
  const std::size_t at = cursor.ahead(32).substr(0, 32).find(legacy_magic);
  return at == 2 || at == 11;
}

// A legacy storage, whose place is known only once the whole pickle has been read.
class Placeholder final : public ByteSource {
 public:
  std::size_t element_bytes = 1;
  SharedSource bytes;

  [[nodiscard]] std::uint64_t size() const override { return bytes ? bytes->size() : 0; }
  [[nodiscard]] const ByteSource* holder() const override { return bytes.get(); }

 private:
  void read_within(std::uint64_t offset, std::span<char> out) const override {
    if (bytes) bytes->read(offset, out);
  }
};

// Five pickles (the magic number, a version, facts about the machine, the object and the keys of
// its storages), then each storage as a count and the elements.
Value read_legacy(Cursor& cursor, Heap& heap, Budget& budget) {
  std::map<std::string, std::shared_ptr<Placeholder>, std::less<>> storages;
  const auto filed = [&](const std::string& key, std::size_t element_bytes) -> SharedSource {
    std::shared_ptr<Placeholder>& storage = storages[key];
    if (!storage) storage = std::make_shared<Placeholder>();
    storage->element_bytes = element_bytes;
    return storage;
  };
  Rebuilder rebuilder(heap, budget, {.filed = filed});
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
  const ByteSource* source() override { return opened().source(); }
  std::string read(std::uint64_t first, std::uint64_t count, std::uint64_t stride) override {
    return opened().read(first, count, stride);
  }

 private:
  Storage& opened() {
    if (storage_) return *storage_;
    budget_.spend(file_->size());  // forged tensors could all refer to one long pickle
    Heap heap(64 << 10);
    Cursor cursor(file_);
    const Array* array =
        is_legacy(cursor) ? as<Array>(read_legacy(cursor, heap, budget_)) : nullptr;
    if (!array) fail(ErrorCode::invalid_format, "the bytes of a tensor are not a saved storage");
    storage_ = array->storage;
    return *storage_;
  }

  SharedSource file_;
  Budget& budget_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace

TensorData embedded_tensors(Budget& budget) {
  return {.embedded = [&budget](SharedSource bytes) {
    return std::make_shared<EmbeddedStorage>(std::move(bytes), budget);
  }};
}

namespace {

// Whether torch.save makes an entry of this path, below the archive's folder.
bool is_own_entry(std::string_view path) {
  return path == "data.pkl" || path == "byteorder" || path == "version" ||
         path.starts_with("data/") || path.starts_with(".data/") || path == ".format_version" ||
         path == ".storage_alignment";
}

Findings read_archive(const ByteSource& source, bool is_whole_file, Budget& budget) {
  const std::unique_ptr<Archive> archive = open_archive(source, budget);
  const std::vector<std::string> paths = archive->paths();
  const auto pickle_path = std::find_if(paths.begin(), paths.end(), [](const std::string& path) {
    return std::string_view(path).substr(path.find('/') + 1) == "data.pkl";
  });
  if (pickle_path == paths.end()) {
    fail(ErrorCode::unsupported, "this ZIP archive is not from torch.save: it has no data.pkl");
  }
  const std::string folder = pickle_path->substr(0, pickle_path->find('/') + 1);
  const std::string order = folder + "byteorder";
  if (std::count(paths.begin(), paths.end(), order) > 0 &&
      archive->entry(order)->head(3) == "big") {
    fail(ErrorCode::unsupported, "this torch.save file is from a big-endian machine");
  }
  Cursor cursor(archive->entry(*pickle_path));
  Heap heap(budget.heap_bytes(cursor.remaining()));
  TensorData tensors = embedded_tensors(budget);
  tensors.filed = [&](const std::string& key, std::size_t /*element_bytes*/) {
    heap.charge(folder.size());
    return archive->entry(concat(folder, "data/", key));
  };
  Rebuilder rebuilder(heap, budget, std::move(tensors));
  Findings found = find_states(heap, unpickle(cursor, rebuilder), is_whole_file, budget);
  const Error foreign(ErrorCode::unsupported, "it is a ZIP entry that torch.save does not write");
  for (const std::string& path : paths) {
    const bool is_own = path.starts_with(folder) && is_own_entry(path.substr(folder.size()));
    if (is_own || path.ends_with('/')) continue;
    found.add(printable(path), Finding::of(Finding::Kind::unread, foreign, archive->digest(path)));
  }
  return found;
}

// What several saves into one file leave reads as a list of their values.
class PartsReader {
 public:
  explicit PartsReader(Input& input) : input_(input), budget_(input.budget) {}

  Findings read() {
    Cursor cursor(borrowed(input_.source));
    found_.format = looks_like_zip(input_.head) || is_legacy(cursor) ? Format::pt : Format::pickle;
    read_pickles(cursor, /*may_end_in_data=*/false);
    if (cursor.remaining() > 0) read_archives(cursor.skip(cursor.remaining()));
    return std::move(found_);
  }

 private:
  // A pipe or an editor may have added a line end.
  static std::string_view next_part(Cursor& cursor) {
    while (cursor.ahead(1).starts_with('\n') || cursor.ahead(1).starts_with('\r')) cursor.drop(1);
    return cursor.ahead(16);
  }

  template <class Read>
  void add_part(bool is_last, const Read& read) {
    report_progress("reading parts", parts_, 0);
    const bool is_whole_file = is_last && parts_ == 0;
    const std::string name = is_whole_file ? "" : concat(parts_);
    Findings part = naming(is_whole_file ? "" : concat("part ", parts_, ": "),
                           [&] { return read(is_whole_file); });
    found_.holds_more |= part.named.empty();
    found_.add(name, std::move(part));
    ++parts_;
  }

  // Protocols 0 and 1 have no mark.
  bool starts_unmarked_pickle(Cursor cursor) {
    try {
      Heap heap(budget_.heap_bytes(cursor.remaining()));
      Rebuilder rebuilder(heap, budget_, embedded_tensors(budget_));
      unpickle(cursor, rebuilder);
      return true;
    } catch (const Error& error) {
      return error.code() != ErrorCode::invalid_format;
    }
  }

  // Stops at an archive.
  void read_pickles(Cursor& cursor, bool may_end_in_data) {
    const auto is_data = [&] {
      const std::string_view next = next_part(cursor);
      return next.empty() || (may_end_in_data && !looks_like_pickle(next) &&
                              !looks_like_zip(next) && !starts_unmarked_pickle(cursor));
    };
    while (!is_data()) {
      if (looks_like_zip(next_part(cursor))) return;
      Heap heap(budget_.heap_bytes(cursor.remaining()));
      Rebuilder rebuilder(heap, budget_, embedded_tensors(budget_));
      may_end_in_data = looks_like_pickle(next_part(cursor));
      const Value root =
          is_legacy(cursor) ? read_legacy(cursor, heap, budget_) : unpickle(cursor, rebuilder);
      add_part(is_data(),
               [&](bool is_whole) { return find_states(heap, root, is_whole, budget_); });
    }
    if (cursor.remaining() == 0) return;
    const SharedSource rest = cursor.skip(cursor.remaining());
    const Error cause(
        ErrorCode::invalid_format,
        concat("these ", rest->size(), " bytes are neither a pickle nor from torch.save"));
    found_.add(concat("after part ", parts_ - 1),
               Finding::of(Finding::Kind::unread, cause, digest_of(*rest)));
  }

  void read_archives(const SharedSource& source) {
    const std::vector<ZipPiece> pieces = split_archives(source);
    const bool has_one = pieces.size() == 1 || (pieces.size() == 2 && !pieces[1].is_archive &&
                                                !looks_like_pickle(pieces[1].bytes->head(16)));
    for (const ZipPiece& piece : pieces) {
      if (piece.is_archive) {
        // Archives in a row are found through an index elsewhere, as a .distcp file's are.
        const SharedSource bytes =
            pieces.size() == 1
                ? piece.bytes
                : fixed_length(piece.bytes, "what follows its archive must not move");
        add_part(has_one, [&](bool is_whole) { return read_archive(*bytes, is_whole, budget_); });
        continue;
      }
      Cursor cursor(piece.bytes);
      read_pickles(cursor, /*may_end_in_data=*/true);
      if (cursor.remaining() > 0) {
        fail(ErrorCode::invalid_format, parts_ == 0 ? "" : concat("part ", parts_, ": "),
             "the ZIP archive does not end in its directory, as when a file is cut short");
      }
    }
  }

  Input& input_;
  Budget& budget_;
  Findings found_;
  std::size_t parts_ = 0;
};

}  // namespace
}  // namespace tree

static Findings read_parts(Input& input) { return tree::PartsReader(input).read(); }

extern constexpr FormatRow pt_format{
    .name = "pt",
    .holds = {.spare_normal = true, .spare_normal_float32 = true},
    .is_binary = true,
    .detect = [](Input& input) { return fit_if(looks_like_zip(input.head), Fit::by_magic); },
    .read = read_parts,
    .write = write_torch_save,
    .write_named = [](const Contents& contents,
                      const ByteSink& sink) { sink(write_torch_save(contents.streams)); }};

extern constexpr FormatRow pickle_format{
    .name = "pickle",
    .is_binary = true,
    .detect = [](Input& input) { return fit_if(looks_like_pickle(input.head), Fit::by_magic); },
    .read = read_parts};

}  // namespace twistate
