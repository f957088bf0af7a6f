#include "formats/findings.h"

#include <algorithm>
#include <map>

#include "base/crc64.h"
#include "base/hex.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/io/cursor.h"
#include "formats/read.h"
#include "formats/wiped.h"

namespace twistate {
namespace {

using Kind = Finding::Kind;

// The first few, separated by `separator`.
template <class Items, class Describe>
std::string list_some(const Items& items, std::string_view separator, const Describe& describe) {
  constexpr std::size_t most = 20;
  std::string text;
  std::size_t count = 0;
  for (const auto& item : items) {
    if (count == most) return concat(text, " and ", items.size() - most, " more");
    text += concat(count++ == 0 ? "" : separator, describe(item));
  }
  return text;
}

std::string list_names(const Streams& streams) {
  return list_some(streams, ", ", [](const auto& entry) { return quote(entry.first); });
}

void refuse_if_no_streams(const Findings& findings) {
  ErrorCode code =
      findings.named.empty() ? ErrorCode::invalid_format : findings.named[0].second.code;
  for (const auto& [name, finding] : findings.named) {
    if (finding.kind == Kind::state) return;
    if (finding.kind == Kind::other) code = ErrorCode::unsupported;
  }
  fail(code, "found no MT19937 state", findings.named.empty() ? "" : ": ",
       list_some(findings.named, "; ", [](const auto& entry) {
         return concat(entry.first.empty() ? "" : quote(entry.first) + ": ", entry.second.reason);
       }));
}

// A name that is taken gets "#2", or the first such number that no other finding has.
void make_names_unique(Findings& findings) {
  std::map<std::string, std::size_t> uses;
  for (auto& [name, finding] : findings.named) {
    if (name.empty()) name = default_stream;
    uses.emplace(name, 0);
  }
  // Streams come first, so that their names do not depend on what else was recognised.
  for (const bool is_state : {true, false}) {
    for (auto& [name, finding] : findings.named) {
      if ((finding.kind == Kind::state) != is_state) continue;
      const std::string path = name;
      if (std::size_t& count = uses[path]; ++count > 1) {
        while (uses.contains(name = concat(path, "#", count))) ++count;
      }
    }
  }
}

}  // namespace

Finding Finding::of(const Snapshot& snapshot, Format form) {
  validate(snapshot);
  return {.kind = Kind::state, .snapshot = std::make_shared<Snapshot>(snapshot), .form = form};
}

Finding Finding::of(OtherState other, std::string reason, Format form) {
  return {
      .kind = Kind::other, .form = form, .other = std::move(other), .reason = std::move(reason)};
}

Finding Finding::of(Kind kind, const Error& cause, std::string digest) {
  return {.kind = kind, .reason = cause.what(), .code = cause.code(), .digest = std::move(digest)};
}

Findings Findings::lone(Finding finding, std::vector<std::string> warnings) {
  Findings findings{.format = finding.form,
                    .warnings = std::move(warnings),
                    .is_one_state = finding.kind == Kind::state};
  findings.add("", std::move(finding));
  return findings;
}

void Findings::add(std::string name, Finding finding) {
  check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
  check_limit(named.size() + 1, max_streams, "streams");
  named.emplace_back(std::move(name), std::move(finding));
}

void Findings::add(const std::string& name, Findings part) {
  for (auto& [inner, finding] : part.named) add(join_names(name, inner), std::move(finding));
  for (std::string& warning : part.warnings) warn(std::move(warning));
  is_one_state |= name.empty() && part.is_one_state;
  holds_more |= part.holds_more || !part.user_json.empty();
}

void Findings::warn(std::string warning) {
  constexpr std::size_t most = 20;
  if (warnings.size() < most && std::count(warnings.begin(), warnings.end(), warning) == 0) {
    warnings.push_back(std::move(warning));
  }
}

std::string digest_of(const ByteSource& bytes) {
  std::uint64_t crc = 0;
  for (Cursor cursor(borrowed(bytes)); cursor.remaining() > 0;) {
    const std::string_view piece = cursor.ahead(1);
    crc = crc64(piece, crc);
    cursor.drop(piece.size());
  }
  return hex_digits(crc);
}

std::string join_names(const std::string& outer, const std::string& inner) {
  return concat(outer, outer.empty() || inner.empty() ? "" : "/", inner);
}

Contents contents_of(Findings findings, bool allow_no_streams) {
  if (!allow_no_streams && !findings.is_checkpoint) refuse_if_no_streams(findings);
  if (!findings.is_checkpoint) make_names_unique(findings);
  Contents contents{
      .format = findings.format,
      .user_json = std::move(findings.user_json),
      .others = std::move(findings.kept),
      .holds_more = findings.holds_more || (findings.named.empty() && !findings.is_checkpoint)};
  for (auto& [name, finding] : findings.named) {
    report_progress("collecting streams", contents.streams.size(), findings.named.size());
    if (finding.kind == Kind::state) {
      if (const std::string doubt = sign_of_wiping(finding.snapshot->state); !doubt.empty()) {
        findings.warn(concat("stream ", quote(name), ": ", doubt));
      }
      // Released one by one, so that a million streams are never held twice.
      contents.streams.emplace_hint(contents.streams.end(), name,
                                    *std::exchange(finding.snapshot, nullptr));
      continue;
    }
    contents.holds_more = true;
    if (finding.kind == Kind::other) {
      contents.unsupported.push_back({name, finding.reason});
      contents.others.emplace(name, std::move(finding.other));
      continue;
    }
    findings.warn(concat("left out ", quote(name), ": ", finding.reason));
    if (finding.kind == Kind::unread) contents.unread[name] = {finding.reason, finding.digest};
  }
  contents.warnings = std::move(findings.warnings);
  contents.lone_state =
      findings.is_one_state && contents.streams.size() == 1 && contents.others.empty();
  return contents;
}

const Snapshot& find_stream(const Streams& streams, std::string_view name) {
  const auto found = streams.find(name);
  if (found != streams.end()) return found->second;
  fail(ErrorCode::not_found, "there is no stream ", quote(name),
       streams.empty() ? ", nor any other" : "; the streams are ", list_names(streams));
}

const Snapshot& pick_stream(const Contents& contents, std::string_view name) {
  const Streams& streams = contents.streams;
  if (name.empty()) {
    if (streams.empty()) fail(ErrorCode::not_found, "there are no streams");
    require(streams.size() == 1, "there are ", streams.size(), " streams; choose one of ",
            list_names(streams));
    return streams.begin()->second;
  }
  for (const UnsupportedEntry& entry : contents.unsupported) {
    if (entry.name == name)
      fail(ErrorCode::unsupported, "stream ", quote(name), " cannot be used: ", entry.reason);
  }
  if (const auto part = contents.unread.find(name); part != contents.unread.end()) {
    fail(ErrorCode::invalid_state, "stream ", quote(name), ": ", part->second.reason);
  }
  return find_stream(streams, name);
}

}  // namespace twistate
