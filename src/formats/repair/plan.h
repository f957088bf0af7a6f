// What a file must become for one of its states to change, and the proof that it has.
#pragma once

#include <functional>

#include "formats/findings.h"

namespace twistate {

struct Repair;

class RepairPlan {
 public:
  using Change = std::function<EitherSnapshot(const EitherSnapshot& old)>;

  // An empty `stream` is the only one. Throws, naming the cause, if it cannot be done.
  RepairPlan(const ByteSource& file, std::string_view stream, std::optional<Format> format,
             bool allow_loss, const Change& change);

  [[nodiscard]] const Splices& splices() const { return splices_; }

  // Those of a load, but for doubts about the other streams.
  [[nodiscard]] std::vector<std::string> warnings() const;

  // Throws unless `repaired` holds the new state, and all else as the file did.
  void prove(const ByteSource& repaired) const;

 private:
  [[nodiscard]] Findings read(const ByteSource& file, const Repair* repair = nullptr) const;
  [[nodiscard]] Splices find_splices(const ByteSource& file, std::string_view path) const;

  std::string stream_;
  std::optional<Format> format_;
  Findings before_;
  std::size_t index_ = 0;  // of the stream's finding
  EitherSnapshot to_;
  Splices splices_;
};

}  // namespace twistate
