// .npy, .npz, joblib and safetensors files. A mutated archive seldom passes its CRCs, so a .npy
// file is packed into a sound one too.
#include "base/file_marks.h"
#include "formats/io/archive.h"
#include "fuzz.h"

void fuzz(std::string_view input) {
  using namespace twistate;
  const auto read = [](std::string_view bytes, Format format) {
    test::succeeds([&] { test::demand_sound(decode(bytes, {format, true})); });
  };
  if (looks_like_zip(input)) return read(input, Format::npz);
  if (looks_like_pickle(input)) return read(input, Format::pickle);
  if (!looks_like_npy(input)) return read(input, Format::safetensors);
  read(input, Format::npy);
  read(write_archive({{"rng.npy", std::string(input)}}), Format::npz);
}
