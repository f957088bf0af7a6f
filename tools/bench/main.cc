// Runs the cases that a program's add_cases() registers.
#include <boost/version.hpp>

#include "cases.h"
#include "twistate/kernels.h"

int main(int argc, char** argv) {
  twistate::bench::add_cases();
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  std::string supported;
  for (const twistate::Kernel& kernel : twistate::kernels()) {
    if (kernel.supported) supported.append(kernel.name).append(" ");
  }
  benchmark::AddCustomContext("kernels", supported);
  benchmark::AddCustomContext("kernel", std::string(twistate::active_kernel().name));
#ifdef __clang__
  benchmark::AddCustomContext("compiler", __VERSION__);
#else
  benchmark::AddCustomContext("compiler", "GCC " __VERSION__);
#endif
  benchmark::AddCustomContext("boost", BOOST_LIB_VERSION);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}
