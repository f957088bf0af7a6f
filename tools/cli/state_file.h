// Reading state files, and writing them back without losing anything unnoticed.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "arguments.h"
#include "base/update_lock.h"
#include "output.h"
#include "streams.h"
#include "twistate/formats.h"

namespace twistate::cli {

// "standard input", or the path made printable.
std::string display_name(const std::string& path);

// Whether a --stream may stand for several.
inline bool has_wildcards(std::string_view name) { return name.find_first_of("*?[") != name.npos; }

// Honours --from, and shows the warnings on standard error. With --stream, a binary checkpoint's
// arrays stay in the file.
Contents load_contents(const std::string& path, const Arguments& arguments,
                       LoadOptions options = {});

struct StateFile {
  // Honours --from, and shows warnings and unsupported entries on standard error. If the command
  // is to save over the file, no other can until this is gone.
  static StateFile read(const std::string& path, const Arguments& arguments);
  // For a report, which tells of other generators itself, and may be on nothing else.
  static StateFile examine(const std::string& path, const Arguments& arguments,
                           std::string_view wanted_stream = {});
  static StateFile holding(const AnySnapshot& stream);

  // Chooses the stream of that name or, if it is empty, the only one.
  AnySnapshot choose(const std::string& name);
  [[nodiscard]] AnySnapshot chosen_stream() const { return stream_at(contents, chosen); }
  void update(const AnySnapshot& stream) { put_stream(contents, chosen, stream); }

  // The chosen stream, for what MT19937-64 does not have. `what` is as in refuse_mt19937_64.
  Snapshot& chosen_mt19937(const std::string& what);

  // Leaves only the stream, or other generator, of that name, and calls it `new_name`.
  void narrow(const std::string& name, const std::optional<std::string>& new_name = {});

  // Leaves the chosen stream as a lone state.
  void drop_the_rest();

  std::string path{};  // empty if it came from no file
  Contents contents{};
  std::string chosen{};
  std::string left_out{};  // what the file has, or may have, beyond `contents`
  std::shared_ptr<UpdateLock> lock{};
};

// pt for .pt and .pth, and otherwise json, which is promised even for .safetensors. Only a source
// in safetensors stays so under that name.
Format format_by_name(const std::string& path, const StateFile& source);

// A state file that is yet to be written. Whatever can be refused at once is refused here.
class StateOutput {
 public:
  // The format is `format`, else that of --to, else the input's if this replaces it, else
  // format_by_name. One without names takes only the stream of --stream.
  StateOutput(const std::string& path, StateFile& file, const Arguments& arguments,
              std::optional<Format> format = {});

  // Refuses now what write() would refuse if the states stayed as they are.
  void rehearse() const;
  void write();

 private:
  void encode_to(const ByteSink& sink) const;

  StateFile& file_;
  SaveOptions options_;
  Output output_;
};

// Refuses if `path` is another checkpoint, with streams or data that `file` lacks.
void protect_other_checkpoint(const std::string& path, const StateFile& file);

}  // namespace twistate::cli
