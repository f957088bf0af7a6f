#include "folders/steps.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <variant>

#include "folders/names.h"
#include "messages.h"

namespace twistate::cli {
namespace {

constexpr std::uint64_t piece_bytes = 1 << 20;

// By name and shard.
template <class T>
using Held = std::map<std::string, std::map<int, T>>;
using State = std::variant<Snapshot, Snapshot64, OtherState>;

std::string in_shard(const std::string& name, int shard) {
  return concat(name, " (shard ", shard, ")");
}

[[noreturn]] void refuse_twice(const std::string& name) {
  refuse("two parts of a step are called " + quote(name), ErrorCode::unsupported);
}

// A name that we make up could be one of the user's.
void add_new(auto& entries, const std::string& name, const auto& value) {
  if (!entries.emplace(name, value).second) refuse_twice(name);
}
void add_state(Contents& to, const std::string& name, const OtherState& state) {
  add_new(to.others, name, state);
}
template <class Stream>
void add_state(Contents& to, const std::string& name, const Stream& stream) {
  add_new(to.*EngineOf<Stream>::streams, name, stream);
}

// Loading the shard itself would hold its arrays of streams in memory.
Contents states_in(const std::string& user_json) {
  CheckpointWriter writer;
  writer.set_user_json(user_json);
  std::string bytes;
  writer.encode([&](std::string_view piece) { bytes += piece; });
  return decode(bytes, both_engines);
}

struct Side {
  Side(const SavedStep& step, Contents& into) : saved(step), contents(into) {
    for (int shard = 0; shard < saved.shards(); ++shard) {
      const CheckpointReader file = saved.shard(shard);
      for (const auto& [name, array] : file.arrays()) arrays[name][shard] = array;
      file.read_named_streams([&](std::string_view name, const auto& stream) {
        states[std::string(name)].emplace(shard, stream);
      });
      const Contents user = states_in(file.user_json());
      for (const auto& [name, state] : user.others) {
        if (!states[name].emplace(shard, state).second) refuse_twice(name);
      }
      for (const auto& [name, part] : user.unread) contents.unread[in_shard(name, shard)] = part;
    }
  }

  const SavedStep& saved;
  Contents& contents;
  Held<State> states;
  Held<ArrayInfo> arrays;
};

// Shards may share out the names, repeat a state, or each have their own under one name.
void gather_states(Side& side, const Side& other) {
  for (const auto& [name, states] : side.states) {
    const auto varies = [&name = name](const Side& in) {
      const auto found = in.states.find(name);
      return found != in.states.end() && std::ranges::any_of(found->second, [&](const auto& one) {
               return one.second != found->second.begin()->second;
             });
    };
    const bool is_per_shard = varies(side) || varies(other);
    for (const auto& [shard, state] : states) {
      const std::string called = is_per_shard ? in_shard(name, shard) : name;
      std::visit([&](const auto& one) { add_state(side.contents, called, one); }, state);
      if (!is_per_shard) break;
    }
  }
}

// Reads an array's rows in order, with one shard open at a time.
struct Cursor {
  // How many rows the next read may take.
  std::uint64_t available() {
    while (left.count == 0) {
      left = {0, parts.begin()->second.rows()};
      file = std::make_unique<CheckpointReader>(side.saved.path(parts.begin()->first));
      parts.erase(parts.begin());
    }
    return left.count;
  }
  Rows take(std::uint64_t count) {
    left = {left.first + count, left.count - count};
    return {left.first - count, count};
  }

  Side& side;
  ArrayInfo info;
  std::map<int, ArrayInfo> parts;  // yet to be opened
  std::unique_ptr<CheckpointReader> file{};
  Rows left{};
};

// Empty if the array does not join.
std::optional<ArrayInfo> joined(const Side& side, const std::string& name) {
  try {
    return side.arrays.at(name).empty() ? ArrayInfo{} : side.saved.array(name);
  } catch (const Error&) {
    return std::nullopt;
  }
}

std::size_t element_bytes(ElementType type) {
  if (type == ElementType::boolean) return 1;
  if (type == ElementType::bookmark) return sizeof(Bookmark);
  if (is_stream(type)) return portable_size;
  const std::string name(to_string(type));  // ends in its count of bits
  return std::stoul(name.substr(name.find_first_of("123456789"))) / 8;
}

std::string bookmark_at(const char* bytes) {
  Bookmark mark;
  std::memcpy(&mark, bytes, sizeof mark);
  return concat("seed ", mark.seed, ", id ", mark.id, ", word ", mark.words);
}

// `called` is what the report calls the array `name`.
class ArrayComparison {
 public:
  ArrayComparison(std::string name, std::string called, Cursor a, Cursor b,
                  const std::vector<std::string>& patterns)
      : name_(std::move(name)),
        called_(std::move(called)),
        a_(std::move(a)),
        b_(std::move(b)),
        patterns_(patterns) {}

  // Empty if none of it is selected.
  std::optional<ArrayDiff> run() {
    if (!is_selected(name_, patterns_) && !has_selected_row(a_) && !has_selected_row(b_))
      return std::nullopt;
    if (a_.parts.empty() || b_.parts.empty())
      return ArrayDiff{.presence = b_.parts.empty() ? Presence::only_in_a : Presence::only_in_b};
    const ArrayInfo& info = a_.info;
    if (info.type != b_.info.type || info.shape != b_.info.shape) {
      return differs(concat("it is ", to_string(info), " in A and ", to_string(b_.info), " in B"));
    }
    const std::uint64_t row_bytes = info.row_elements() * element_bytes(info.type);
    for (std::uint64_t row = 0, count = 0; row_bytes != 0 && row < info.rows(); row += count) {
      show_task({"comparing rows", row, info.rows()});
      count = std::min({a_.available(), b_.available(), piece_bytes / row_bytes + 1});
      info.type == ElementType::mt19937      ? compare_streams<Snapshot>(row, count)
      : info.type == ElementType::mt19937_64 ? compare_streams<Snapshot64>(row, count)
                                             : compare_bits(row, count);
    }
    if (differing_ == 0) return ArrayDiff{};
    return differs(
        concat(differing_, " of ", info.elements(), " elements, the first in row ", first_));
  }

 private:
  static ArrayDiff differs(std::string detail) {
    return {.differs = true, .detail = std::move(detail)};
  }

  [[nodiscard]] bool is_wanted(std::uint64_t row) const {
    return is_selected(name_, patterns_) || is_selected(concat(name_, "/", row), patterns_);
  }
  [[nodiscard]] bool has_selected_row(const Cursor& of) const {
    for (std::uint64_t row = 0; is_stream(of.info.type) && row < of.info.rows(); ++row) {
      if (is_wanted(row)) return true;
    }
    return false;
  }

  template <class Stream>
  void compare_streams(std::uint64_t row, std::uint64_t count) {
    const std::vector<Stream> a = a_.file->read<Stream>(name_, a_.take(count));
    const std::vector<Stream> b = b_.file->read<Stream>(name_, b_.take(count));
    for (std::size_t i = 0; i < count; ++i) {
      if (a[i] == b[i] || !is_wanted(row + i) || differing_++ > 0) continue;
      first_ = concat(row + i);
      add_state(a_.side.contents, called_ + "/" + first_, a[i]);
      add_state(b_.side.contents, called_ + "/" + first_, b[i]);
    }
  }

  void compare_bits(std::uint64_t row, std::uint64_t count) {
    const ElementType type = a_.info.type;
    const std::size_t size = element_bytes(type), width = a_.info.row_elements();
    std::string a(count * width * size, '\0'), b = a;
    a_.file->read(name_, a_.take(count), type, a.data(), count * width);
    b_.file->read(name_, b_.take(count), type, b.data(), count * width);
    if (a == b) return;
    for (std::size_t at = 0; at < a.size(); at += size) {
      if (std::memcmp(&a[at], &b[at], size) == 0 || differing_++ > 0) continue;
      first_ = concat(row + at / size / width);
      if (type == ElementType::bookmark)
        first_ += concat(": ", bookmark_at(&a[at]), " in A and ", bookmark_at(&b[at]), " in B");
    }
  }

  std::string name_, called_;
  Cursor a_, b_;
  const std::vector<std::string>& patterns_;
  std::uint64_t differing_ = 0;
  std::string first_;
};

}  // namespace

std::map<std::string, std::uint64_t> steps_in(const Folder& folder) {
  std::map<std::string, std::uint64_t> steps;
  for (const std::string& name : folder.names()) {
    if (!is_series_shard(name)) continue;
    const std::size_t start = name.find('-', name.rfind('/') + 1) + 1;
    const std::size_t end = name.find('.', start);
    // A series pads the number to ten digits, and no further.
    if (end - start == 10 || (end - start > 10 && name[start] != '0'))
      steps[name.substr(0, end) + ".*"] = std::strtoull(&name[start], nullptr, 10);
  }
  return steps;
}

FoundStep find_step(const Folder& folder, const std::string& name, std::uint64_t step,
                    Failures& failures) {
  const std::string prefix = name.substr(0, name.size() - 1);
  std::set<std::string> files;
  for (auto file = folder.names().lower_bound(prefix);
       file != folder.names().end() && file->starts_with(prefix); ++file) {
    if (is_series_shard(*file)) files.insert(*file);
  }
  FoundStep found;
  if (files.empty()) return found;
  const std::string parent = name.substr(0, name.rfind('/') + 1);
  std::vector<std::string> faults;
  ErrorCode code = ErrorCode::invalid_format;
  try {
    const auto on_skip = [&](const SkippedStep& skipped) {
      if (skipped.step == step) faults.push_back(skipped.reason);
    };
    found.saved = Series(folder.path(parent)).resume(on_skip, step);
    if (found.saved && found.saved->step() != step) found.saved.reset();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_format && error.code() != ErrorCode::not_found) {
      faults = {error.what()};
      code = ErrorCode::unsupported;
    }
  }
  found.has_failed = !faults.empty();
  if (found.has_failed) {
    failures.add(folder.path(name), Error(code, join(faults, "; ")));
    found.files = std::move(files);
  }
  for (int shard = 0; found.saved && shard < found.saved->shards(); ++shard) {
    const std::string path = found.saved->path(shard);
    found.files.insert(parent + path.substr(path.rfind('/') + 1));
  }
  return found;
}

std::optional<StepPair> pair_steps(const SavedStep& a, const SavedStep& b,
                                   const std::vector<std::string>& patterns) {
  StepPair pair;
  Side first(a, pair.a), second(b, pair.b);
  const auto is_unwanted = [&](const auto& entry) { return !is_selected(entry.first, patterns); };
  for (Side* side : {&first, &second}) {
    std::erase_if(side->states, is_unwanted);
    std::erase_if(side->contents.unread, is_unwanted);
  }
  gather_states(first, second);
  gather_states(second, first);
  for (const auto& entry : second.arrays) first.arrays.try_emplace(entry.first);
  for (const auto& entry : first.arrays) {
    const std::string& name = entry.first;
    const auto &in_a = entry.second, &in_b = second.arrays[name];
    const auto compare = [&](const std::string& called, Cursor from, Cursor to) {
      if (from.parts.empty() && to.parts.empty()) return;
      if (auto verdict =
              ArrayComparison(name, called, std::move(from), std::move(to), patterns).run())
        add_new(pair.arrays, called, *verdict);
    };
    const std::optional<ArrayInfo> whole_a = joined(first, name), whole_b = joined(second, name);
    if (whole_a && whole_b) {
      compare(name, {first, *whole_a, in_a}, {second, *whole_b, in_b});
      continue;
    }
    for (int shard = 0; shard < std::max(a.shards(), b.shards()); ++shard) {
      const auto alone = [&](Side& side, const std::map<int, ArrayInfo>& parts) {
        const auto part = parts.find(shard);
        return part == parts.end() ? Cursor{side, {}, {}} : Cursor{side, part->second, {*part}};
      };
      compare(in_shard(name, shard), alone(first, in_a), alone(second, in_b));
    }
  }
  if (first.states.empty() && second.states.empty() && pair.arrays.empty() &&
      pair.a.unread.empty() && pair.b.unread.empty()) {
    return std::nullopt;
  }
  return pair;
}

}  // namespace twistate::cli
