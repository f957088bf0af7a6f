#include "formats/table.h"

#include "base/names.h"

// A Format without a row does not compile, and a row without a definition does not link.
#pragma GCC diagnostic error "-Wswitch"
#define TWISTATE_ROW(name)                \
  case Format::name: {                    \
    extern const FormatRow name##_format; \
    return &name##_format;                \
  }

namespace twistate {

static const FormatRow* find_row(Format format) {
  switch (format) {
    TWISTATE_ROW(json)
    TWISTATE_ROW(pytorch)
    TWISTATE_ROW(pt)
    TWISTATE_ROW(pickle)
    TWISTATE_ROW(numpy)
    TWISTATE_ROW(cpython)
    TWISTATE_ROW(r)
    TWISTATE_ROW(libstdcxx)
    TWISTATE_ROW(std)
    TWISTATE_ROW(gsl)
    TWISTATE_ROW(portable)
    TWISTATE_ROW(octave)
    TWISTATE_ROW(safetensors)
    TWISTATE_ROW(rds)
    TWISTATE_ROW(rdata)
    TWISTATE_ROW(npy)
    TWISTATE_ROW(npz)
  }
  return nullptr;
}

const FormatRow& row_of(Format format) {
  const FormatRow* row = find_row(format);
  if (row == nullptr) {
    fail(ErrorCode::invalid_argument, "there is no format number ", static_cast<int>(format));
  }
  return *row;
}

std::span<const FormatInfo> all_formats() {
  static const std::vector<FormatInfo> all = [] {
    std::vector<FormatInfo> list;
    while (const FormatRow* row = find_row(static_cast<Format>(list.size()))) {
      list.push_back({static_cast<Format>(list.size()), row->name, row->is_binary,
                      row->write_named != nullptr, row->write != nullptr, row->write64 != nullptr});
    }
    return list;
  }();
  return all;
}

std::string_view to_string(Format format) noexcept {
  const FormatRow* row = find_row(format);
  return row != nullptr ? row->name : no_such_name;
}

Format parse_format(std::string_view name) {
  std::vector<std::string_view> names;
  for (const FormatInfo& info : all_formats()) names.push_back(info.name);
  return static_cast<Format>(index_of_name("format", names, name));
}

}  // namespace twistate
