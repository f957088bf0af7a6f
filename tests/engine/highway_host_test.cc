// A host program that uses Highway itself. twistate looks at the CPU once, so each case forks.
#include <hwy/targets.h>
#include <sys/wait.h>
#include <unistd.h>

#include <random>

#include "support/support.h"

namespace twistate::test {
namespace {

// The entry of its tables that the host's next HWY_DYNAMIC_DISPATCH would call.
std::size_t hosts_slot() {
  hwy::ChosenTarget& choice = hwy::GetChosenTarget();
  if (!choice.IsInitialized()) choice.Update(hwy::SupportedTargets());
  return choice.GetIndex();
}

std::size_t slot_of(std::int64_t target) {
  hwy::ChosenTarget choice;
  choice.Update(target);
  return choice.GetIndex();
}

void check_choice_survives(const std::function<void()>& choose_the_baseline) {
  const pid_t child = ::fork();
  if (child == 0) {
    choose_the_baseline();
    const bool draws = Engine(1)() == std::mt19937(1)();
    ::_exit(draws && hosts_slot() == slot_of(HWY_STATIC_TARGET) ? 0 : 1);
  }
  int status = -1;
  ::waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("targets that the host disabled stay disabled") {
  check_choice_survives([] { hwy::DisableTargets(~HWY_STATIC_TARGET); });
}

TEST_CASE("so they do once the host has dispatched") {
  check_choice_survives([] {
    hwy::DisableTargets(~HWY_STATIC_TARGET);
    hosts_slot();
  });
}

TEST_CASE("a target that the host chose directly stays chosen") {
  check_choice_survives([] { hwy::GetChosenTarget().Update(HWY_STATIC_TARGET); });
}

}  // namespace
}  // namespace twistate::test
