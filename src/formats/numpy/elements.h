// The elements of NumPy's arrays, of any dtype but objects, as values.
#pragma once

#include <string>
#include <vector>

#include "formats/tree/value.h"

namespace twistate::tree {

struct Field;

struct Dtype {
  char letter = 'V';
  std::uint64_t bytes = 0;
  bool big_endian = false;
  bool has_objects = false;
  std::vector<Field> fields;
};

// An array, or a member of a record.
struct Field {
  std::string name;
  Dtype dtype;
  Shape shape;
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  // in the record
};

// A table has none, however many columns it has.
bool has_room_for_words(const Dtype& dtype);

// None for what cannot be or hold a state. Strings and records that are too costly to read are an
// unread part, with that digest or else one of `bytes`.
Value read_elements(const Field& array, const SharedSource& bytes, bool is_column_major, Heap& heap,
                    Budget& budget, const std::string& digest = {});

}  // namespace twistate::tree
