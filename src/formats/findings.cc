#include "formats/findings.h"

#include <algorithm>
#include <map>

#include "base/hex.h"
#include "base/names.h"
#include "base/progress.h"
#include "formats/io/cursor.h"
#include "formats/io/limits.h"
#include "formats/io/short_list.h"
#include "formats/io/text.h"
#include "formats/wiped.h"
#include "twistate/jump.h"

namespace twistate {
namespace {

using Kind = Finding::Kind;

std::string join_names(const std::string& outer, const std::string& inner) {
  return concat(outer, outer.empty() || inner.empty() ? "" : "/", inner);
}

void refuse_if_no_streams(const Findings& findings) {
  if (findings.has(Kind::state)) return;
  ErrorCode code =
      findings.named.empty() ? ErrorCode::invalid_format : findings.named[0].second.code;
  if (findings.has(Kind::other)) code = ErrorCode::unsupported;
  ShortList reasons("; ");
  for (const auto& [name, finding] : findings.named) {
    reasons.add(concat(name.empty() ? "" : quote(name) + ": ", finding.reason));
  }
  fail(code, "found no MT19937 state", findings.named.empty() ? "" : ": ", reasons.text());
}

// For a caller that knows only MT19937. Release 1.0 refused every file with an MT19937-64 state,
// unless that was enclosed and lay beside states that it knew, and such files must keep opening.
void withhold_wide_states(Findings& findings) {
  const auto is_narrow = [](const auto& entry) {
    return std::get_if<Snapshot>(entry.second.snapshot.get()) != nullptr;
  };
  const bool has_narrow = std::any_of(findings.named.begin(), findings.named.end(), is_narrow);
  const std::string reason =
      "it is the state of std::mt19937_64, not the 32-bit MT19937; load it with both_engines "
      "(LoadOptions::allow_streams64), and find it in streams64";
  for (auto& [name, finding] : findings.named) {
    if (std::get_if<Snapshot64>(finding.snapshot.get()) == nullptr) continue;
    if (!has_narrow || !finding.is_enclosed)
      fail(ErrorCode::unsupported, name.empty() ? "" : "stream " + quote(name) + ": ", reason);
    finding = Finding::of(summary_of(*finding.snapshot), reason);
  }
}

template <class AnySnapshot>
void add_stream(Contents& contents, Findings& findings, const std::string& name,
                const AnySnapshot& snapshot) {
  if (const std::string doubt = sign_of_wiping(snapshot.state); !doubt.empty()) {
    findings.warn(concat("stream ", quote(name), ": ", doubt));
  }
  auto& streams = streams_in<AnySnapshot>(contents);
  streams.emplace_hint(streams.end(), name, snapshot);
}

}  // namespace

Finding Finding::of(const EitherSnapshot& snapshot, Format form) {
  std::visit([](const auto& one) { validate(one); }, snapshot);
  return {
      .kind = Kind::state, .snapshot = std::make_shared<EitherSnapshot>(snapshot), .form = form};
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
  holds_more |= part.holds_more || !part.user_json.empty() || !part.labels.empty();
}

void Findings::add_other_text(const std::string& cause, std::uint64_t checksum) {
  add("other text",
      Finding::of(Kind::unread, Error(ErrorCode::invalid_format, cause), hex_digits(checksum)));
}

void Findings::warn(std::string warning) {
  constexpr std::size_t most = 20;
  if (warnings.size() < most && std::count(warnings.begin(), warnings.end(), warning) == 0) {
    warnings.push_back(std::move(warning));
  }
}

bool Findings::has(Kind kind) const {
  return std::any_of(named.begin(), named.end(),
                     [&](const auto& entry) { return entry.second.kind == kind; });
}

OtherState summary_of(const EitherSnapshot& snapshot) {
  OtherState state = std::visit(
      []<class AnySnapshot>(const AnySnapshot& one) {
        return OtherState{std::string(engine_title<AnySnapshot>),
                          {{"fingerprint", fingerprint(one.state)}}};
      },
      snapshot);
  const Snapshot* extras = std::get_if<Snapshot>(&snapshot);
  if (extras == nullptr) return state;
  if (extras->spare_normal) state.fields["spare_normal"] = real_text(*extras->spare_normal);
  if (extras->spare_normal_float32)
    state.fields["spare_normal_float32"] = real_text(*extras->spare_normal_float32);
  if (extras->dialect == Dialect::r) state.fields["sample_kind"] = to_string(extras->sample_kind);
  return state;
}

// No CRC, which would be the same for all bytes that end in their own, as portable records do.
std::string digest_of(Cursor& cursor) {
  std::uint64_t digest = 0;
  while (cursor.remaining() > 0) {
    const std::string_view piece = cursor.ahead(1);
    digest = digest * 0x100000001b3 + std::hash<std::string_view>()(piece);
    cursor.drop(piece.size());
  }
  return hex_digits(digest);
}

std::string digest_of(const ByteSource& bytes) {
  Cursor cursor(borrowed(bytes));
  return digest_of(cursor);
}

void withhold_doubtful_states(Findings& findings) {
  for (auto& [name, finding] : findings.named) {
    if (finding.kind != Kind::state || finding.reason.empty()) continue;
    const Error cause(ErrorCode::invalid_format, finding.reason);
    if (!finding.is_enclosed) fail(cause.code(), cause.what());
    finding = Finding::of(Kind::unread, cause);  // the states beside it still open
  }
}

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

Contents contents_of(Findings findings, const LoadOptions& options) {
  if (!options.allow_streams64) withhold_wide_states(findings);
  if (!options.allow_no_streams && !findings.is_checkpoint) refuse_if_no_streams(findings);
  if (!findings.is_checkpoint) make_names_unique(findings);
  Contents contents{
      .format = findings.format,
      .user_json = std::move(findings.user_json),
      .others = std::move(findings.kept),
      .holds_more = findings.holds_more || (findings.named.empty() && !findings.is_checkpoint),
      .arrays = std::move(findings.arrays),
      .labels = std::move(findings.labels),
      .compression = std::string(findings.compression)};
  for (auto& [name, finding] : findings.named) {
    report_progress("collecting streams", AllStreams::of(contents).size(), findings.named.size());
    if (finding.kind == Kind::state) {
      // Released one by one, so that a million streams are never held twice.
      std::visit([&, &name = name](const auto& one) { add_stream(contents, findings, name, one); },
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
      findings.is_one_state && AllStreams::of(contents).size() == 1 && contents.others.empty();
  return contents;
}

}  // namespace twistate
