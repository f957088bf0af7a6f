// Changes to the stored entries of a ZIP archive. libzip would write the whole archive anew, and
// lose the alignment of PyTorch's entries.
#pragma once

#include "formats/io/edits.h"

namespace twistate {

// A whole archive, whose CRCs, sizes, offsets and padding follow changes within its entries.
class EditedArchive final : public View {
 public:
  using View::View;

  // Where an entry's bytes start. Throws if it is compressed.
  [[nodiscard]] std::uint64_t data_offset(std::uint64_t index) const;
  [[nodiscard]] Splices in_holder(Splices splices) const override;
};

}  // namespace twistate
