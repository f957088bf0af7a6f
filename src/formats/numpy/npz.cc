// np.savez's archives: a .npy file for each name.
#include <set>

#include "base/byte_order.h"
#include "base/file_marks.h"
#include "base/naming.h"
#include "base/progress.h"
#include "formats/io/archive.h"
#include "formats/io/zip_bounds.h"
#include "formats/numpy/npy.h"
#include "formats/table.h"
#include "formats/tree/named_arrays.h"
#include "formats/tree/search.h"

namespace twistate {
namespace {

constexpr std::string_view suffix = ".npy";

Finding unread(std::string_view cause, std::string digest) {
  return Finding::of(Finding::Kind::unread, Error(ErrorCode::unsupported, std::string(cause)),
                     std::move(digest));
}

Findings read_archive(const ByteSource& source, Budget& budget) {
  const std::unique_ptr<Archive> archive = open_archive(source, budget);
  tree::Heap heap(budget.heap_bytes(max_heap_bytes));
  tree::NamedArrays arrays;
  Findings rest;
  std::set<std::string> seen;
  for (const std::string& path : archive->paths()) {
    report_progress("reading arrays", seen.size(), 0);
    if (!seen.insert(path).second)
      fail(ErrorCode::unsupported, "the ZIP archive has two entries named ", quote(path));
    if (path.ends_with('/')) continue;
    if (!path.ends_with(suffix)) {
      rest.add(printable(path),
               unread("it is a ZIP entry that np.savez does not write", archive->digest(path)));
      continue;
    }
    const std::string name = path.substr(0, path.size() - suffix.size());
    naming(concat("array ", quote(name), ": "), [&] {
      const SharedSource front = archive->front(path);
      const tree::NpyArray array =
          tree::read_npy(*front, archive->entry(path), heap, budget, archive->digest(path));
      if (array.file_bytes < front->size())
        rest.add(printable(path), unread("it has more than one array", archive->digest(path)));
      arrays.emplace_back(name, array.value);
    });
  }
  Findings found = find_states(heap, dict_of(heap, std::move(arrays)), false, budget);
  found.add("", std::move(rest));
  return found;
}

Findings read(Input& input) {
  const std::vector<ZipPiece> pieces = split_archives(borrowed(input.source));
  if (pieces.empty() || !pieces[0].is_archive) {
    fail(ErrorCode::invalid_format,
         "the ZIP archive does not end in its directory, as when a file is cut short");
  }
  const bool has_one = std::count_if(pieces.begin(), pieces.end(),
                                     [](const ZipPiece& piece) { return piece.is_archive; }) == 1;
  Findings found{.format = Format::npz, .holds_more = true};
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    const ByteSource& bytes = *pieces[i].bytes;
    if (pieces[i].is_archive) {
      found.add(has_one ? "" : concat(i), read_archive(bytes, input.budget));
    } else {
      found.add(concat("after part ", i - 1),
                unread("these bytes are not from np.savez", digest_of(bytes)));
    }
  }
  return found;
}

// By the name of the first entry.
Fit detect(Input& input) {
  constexpr std::size_t length_at = 26, name_at = 30;
  const std::string_view head = input.head;
  if (!looks_like_zip(head) || head.size() < name_at) return Fit::none;
  const std::uint64_t length = load_unsigned(head.substr(length_at, 2), false);
  return fit_if(head.substr(name_at, length).ends_with(suffix), Fit::by_shape);
}

}  // namespace

extern constexpr FormatRow npz_format{
    .name = "npz", .is_binary = true, .detect = detect, .read = read};

}  // namespace twistate
