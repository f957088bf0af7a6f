#include "formats/safetensors/foreign.h"

#include "base/names.h"
#include "formats/tree/named_arrays.h"
#include "formats/tree/search.h"

namespace twistate::safetensors {
namespace {

// No other type can hold a part of a state.
constexpr std::pair<std::string_view, tree::ElementType> types[] = {
    {"BOOL", {'?', 1}}, {"U8", {'u', 1}},  {"I8", {'i', 1}},  {"U16", {'u', 2}},
    {"I16", {'i', 2}},  {"U32", {'u', 4}}, {"I32", {'i', 4}}, {"U64", {'u', 8}},
    {"I64", {'i', 8}},  {"F32", {'f', 4}}, {"F64", {'f', 8}}};

}  // namespace

Findings read_foreign(const ByteSource& file, const Header& header, Budget& budget) {
  check_length(header, file.size());
  tree::Heap heap(budget.heap_bytes(file.size()));
  tree::NamedArrays arrays;
  for (const auto& [name, tensor] : header.tensors) {
    for (const auto& [dtype, type] : types) {
      if (dtype != tensor.dtype) continue;
      if (bytes_in(tensor.shape, type.bytes) != tensor.bytes) {
        fail(ErrorCode::invalid_format, "the shape of tensor ", quote(name), " does not match its ",
             tensor.bytes, " bytes");
      }
      const SharedSource bytes = slice(borrowed(file), tensor.offset, tensor.bytes);
      arrays.emplace_back(name, make_array(heap, bytes, type, tensor.shape));
    }
  }
  const tree::Value metadata = heap.dict();
  for (const auto& [key, text] : header.metadata)
    heap.insert(metadata, heap.text(key), heap.text(text));
  arrays.emplace_back(metadata_key, metadata);
  Findings found = find_states(heap, dict_of(heap, std::move(arrays)), false, budget);
  found.format = Format::safetensors;
  found.holds_more = true;
  return found;
}

}  // namespace twistate::safetensors
