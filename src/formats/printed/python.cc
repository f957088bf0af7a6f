// NumPy's and CPython's states as JSON. They are read as any document is.
#include "formats/io/text.h"
#include "formats/printed/document.h"
#include "formats/table.h"
#include "mt/window.h"

namespace twistate {
namespace {

// For RandomState.set_state and MT19937.state.
std::string write_numpy(const Snapshot& snapshot) {
  std::string text = concat(R"({"bit_generator": "MT19937", "state": {"key": [)",
                            words_text(snapshot.state.state, ", "), R"(], "pos": )",
                            position_of(snapshot.state), "}");
  if (snapshot.dialect != Dialect::numpy_generator) {
    text += concat(R"(, "has_gauss": )", snapshot.spare_normal ? 1 : 0, R"(, "gauss": )",
                   real_text(snapshot.spare_normal.value_or(0)));
  }
  return text + "}\n";
}

// For random.setstate, once its lists are made tuples.
std::string write_cpython(const Snapshot& snapshot) {
  return concat("[3, [", words_text(snapshot.state.state, ", "), ", ", position_of(snapshot.state),
                "], ", snapshot.spare_normal ? real_text(*snapshot.spare_normal) : "null", "]\n");
}

}  // namespace

extern constexpr FormatRow numpy_format{
    .name = "numpy", .holds = {.spare_normal = true}, .read = read_document, .write = write_numpy};
extern constexpr FormatRow cpython_format{.name = "cpython",
                                          .holds = {.spare_normal = true},
                                          .read = read_document,
                                          .write = write_cpython};

}  // namespace twistate
