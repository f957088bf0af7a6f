// torch.save archives. A mutated archive seldom passes its CRCs, so any other input is packed into
// a sound one as its pickle.
#include "base/file_marks.h"
#include "formats/binary/pytorch.h"
#include "formats/io/archive.h"
#include "formats/io/zip_bounds.h"
#include "formats/pickle/torch_save.h"
#include "fuzz.h"
#include "mt/seeding.h"

void fuzz(std::string_view input) {
  using namespace twistate;
  static const std::string state = write_pytorch({.state = state_from_seed(1)});
  const std::string archive = looks_like_zip(input)
                                  ? std::string(input)
                                  : write_archive({{"a/data.pkl", std::string(input)},
                                                   {"a/data/0", state + state},
                                                   {"a/data/1", state}});
  Contents contents;
  if (!test::succeeds([&] { contents = decode(archive, {Format::pt, true}); })) return;
  test::demand_sound(contents);

  std::string written;
  if (contents.streams.size() > 100) return;
  if (!test::succeeds([&] { written = write_torch_save(contents.streams); })) return;
  test::demand(decode(written, {Format::pt, true}).streams == contents.streams,
               "what is written reads back");
}
