// The integer that starts each object in R's serialization.
#pragma once

#include <cstdint>

namespace twistate::rds {

// R's types, and from 238 the codes that only files have.
enum Type {
  symbol = 1,
  pairlist = 2,
  closure = 3,
  environment = 4,
  promise = 5,
  call = 6,
  special = 7,
  builtin = 8,
  string = 9,
  logicals = 10,
  integers = 13,
  doubles = 14,
  complexes = 15,
  strings = 16,
  dots = 17,
  list = 19,
  expressions = 20,
  byte_code = 21,
  external_pointer = 22,
  weak_reference = 23,
  raws = 24,
  s4_object = 25,
  altrep = 238,
  pairlist_with_attributes = 239,
  call_with_attributes = 240,
  base_environment = 241,
  empty_environment = 242,
  repeated_code = 243,
  code_to_repeat = 244,
  persistent_name = 247,
  package = 248,
  name_space = 249,
  base_name_space = 250,
  missing_argument = 251,
  unbound_value = 252,
  global_environment = 253,
  null = 254,
  reference = 255,
};

struct Flags {
  std::int32_t bits;

  [[nodiscard]] int type() const { return bits & 0xff; }
  [[nodiscard]] bool has_attributes() const { return (bits & 0x200) != 0; }
  [[nodiscard]] bool has_tag() const { return (bits & 0x400) != 0; }
  [[nodiscard]] bool is_cell() const {
    return type() == pairlist || type() == call || type() == dots;
  }
};

}  // namespace twistate::rds
