// Lets the library link without the pickle reader, whose definitions replace these.
#include "formats/pickle/torch_save.h"

namespace twistate {

[[noreturn]] static void refuse() { fail(ErrorCode::unsupported, "built without pickles"); }

[[gnu::weak]] bool looks_like_zip(std::string_view) { return false; }
[[gnu::weak]] bool looks_like_pickle(std::string_view) { return false; }
[[gnu::weak]] Contents read_torch_save(const ByteSource&) { refuse(); }
[[gnu::weak]] Contents read_pickle(const ByteSource&) { refuse(); }
[[gnu::weak]] std::string write_torch_save(const Snapshot&) { refuse(); }
[[gnu::weak]] std::string write_torch_save(const Streams&) { refuse(); }

}  // namespace twistate
