#include "pickles.h"

namespace twistate::test {

TEST_CASE("without libzip, torch.save archives are refused by name") {
  check_error(ErrorCode::unsupported, "libzip", [] { read(read_fixture("pickle/tensor.pt")); });
  check_error(ErrorCode::unsupported, "libzip",
              [] { write_torch_save(Snapshot{.state = Engine(1).snapshot()}); });
}

}  // namespace twistate::test
