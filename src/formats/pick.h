// One stream out of a file, by name. `caller` is the public function, in its name for MT19937.
#pragma once

#include <string>
#include <string_view>

#include "base/names.h"
#include "formats/engines.h"
#include "twistate/formats.h"

namespace twistate {

// The first few names, for a message.
std::string list_names(const AllStreams& all);

// Throws unless there is exactly one stream.
std::string_view only_name(const AllStreams& all);

// Throws if `name` is that of something other than a stream.
void refuse_if_no_stream(const Contents& contents, std::string_view name);

template <class AnySnapshot>
const AnySnapshot& find_stream(const AllStreams& all, std::string_view name,
                               std::string_view caller) {
  const auto& streams = streams_in<AnySnapshot>(all);
  if (const auto found = streams.find(name); found != streams.end()) return found->second;
  if (all.streams.contains(name) || all.streams64.contains(name))
    refuse_other_engine<AnySnapshot>("stream " + quote(name), caller);
  fail(ErrorCode::not_found, "there is no stream ", quote(name),
       all.size() == 0 ? ", nor any other" : "; the streams are ", list_names(all));
}

// As pick_stream.
template <class AnySnapshot>
const AnySnapshot& pick(const Contents& contents, std::string_view name, std::string_view caller) {
  const AllStreams all = AllStreams::of(contents);
  if (!name.empty()) refuse_if_no_stream(contents, name);
  return find_stream<AnySnapshot>(all, name.empty() ? only_name(all) : name, caller);
}

}  // namespace twistate
