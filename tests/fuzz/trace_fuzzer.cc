// The reading and comparing of traces. An input is two of them, with a zero byte between.
#include <sstream>

#include "../../tools/cli/parting.h"
#include "fuzz.h"

void fuzz(std::string_view input) {
  using namespace twistate::cli;
  using namespace twistate::test;
  const std::size_t middle = input.find('\0');
  std::istringstream first{std::string(input.substr(0, middle))};
  std::istringstream second{std::string(input.substr(middle + 1))};
  Trace a, b;
  if (!succeeds([&] { a = read_trace(first), b = read_trace(second); })) return;
  for (const Site& site : a.sites) demand_printable(site.place + site.call + site.inner);
  for (const auto& [stream, records] : a.streams) {
    const Parting itself = find_parting(a, a, stream);
    demand(itself.cause == Parting::Cause::none && itself.agreed + 1 == records.size(),
           "a trace agrees with itself");
    const Parting parting = find_parting(a, b, stream);
    demand(parting.cause == Parting::Cause::none || parting.calls[parting.side].has_value(),
           "a parting names a call");
    demand(!parting.ending || records.back().position == b.streams.at(stream).back().position,
           "runs that agree again end at one position");
  }
}
