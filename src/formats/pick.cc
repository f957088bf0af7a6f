#include "formats/pick.h"

#include "formats/io/short_list.h"

namespace twistate {

std::string list_names(const AllStreams& all) {
  ShortList names(", ");
  all.for_each([&](const std::string& name, const auto&) { names.add(quote(name)); });
  return names.text();
}

std::string_view only_name(const AllStreams& all) {
  if (all.size() == 0) fail(ErrorCode::not_found, "there are no streams");
  if (all.size() > 1) {
    fail(ErrorCode::invalid_argument, "there are ", all.size(), " streams; choose one of ",
         list_names(all));
  }
  return all.streams.empty() ? all.streams64.begin()->first : all.streams.begin()->first;
}

void refuse_if_no_stream(const Contents& contents, std::string_view name) {
  for (const UnsupportedEntry& entry : contents.unsupported) {
    if (entry.name == name)
      fail(ErrorCode::unsupported, "stream ", quote(name), " cannot be used: ", entry.reason);
  }
  if (const auto part = contents.unread.find(name); part != contents.unread.end()) {
    fail(ErrorCode::invalid_state, "stream ", quote(name), ": ", part->second.reason);
  }
}

const Snapshot& pick_stream(const Contents& contents, std::string_view name) {
  return pick<Snapshot>(contents, name, "pick_stream");
}

const Snapshot64& pick_stream64(const Contents& contents, std::string_view name) {
  return pick<Snapshot64>(contents, name, "pick_stream");
}

}  // namespace twistate
