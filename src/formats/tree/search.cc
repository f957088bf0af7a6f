#include "formats/tree/search.h"

#include <algorithm>
#include <array>
#include <map>
#include <unordered_map>

#include "base/names.h"
#include "formats/io/limits.h"
#include "formats/tree/forms.h"

namespace twistate::python {
namespace {

using Kind = Finding::Kind;

// Objects that point to each other nest more deeply than any data that people write.
constexpr std::size_t max_depth = 1000;
constexpr std::size_t max_warnings = 20;

bool suggests_state(std::string_view key) {
  if (key == "cpu" || key == "cuda" || key == "torch" || key == "torch.cuda") return true;
  std::string lower(key.substr(0, 100));
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower.find("rng") != std::string::npos || lower.find("random") != std::string::npos ||
         lower.find("seed") != std::string::npos;
}

// Keys that are neither text nor numbers go by their place in the dictionary.
std::string key_name(const Value& key, std::size_t index) {
  if (const Text* text = as<Text>(key)) {
    const std::string name = text->text.substr(0, max_name_bytes + 1);
    return is_utf8(name) ? name : printable(name);
  }
  return std::holds_alternative<Node*>(key) ? concat(index) : describe(key);
}

bool may_hold_state(const Value& value) {
  return std::holds_alternative<Node*>(value) && !as<Text>(value) && !as<Global>(value);
}

// A shared value is named once for each path to it, since two ranks that share a state are worth
// seeing. Values that hold no state, or lie on a cycle, are searched only once.
class Search {
 public:
  Search(const Heap& heap, std::uint64_t input_bytes)
      : max_steps_((1 << 22) + 8 * heap.bytes()),
        max_names_(std::min(10'000 + heap.bytes() / 24, 150'000 + input_bytes / 2048)) {}

  Contents run(const Value& root) {
    visit(root, true);
    return collect();
  }

 private:
  struct Visit {
    bool is_open = false;
    bool is_on_cycle = false;
    std::array<bool, 2> is_barren{};  // by whether a state was expected
    const Finding* finding = nullptr;
  };
  struct Named {
    std::string name;
    const Finding* finding;
  };

  void spend(std::uint64_t steps) {
    steps_ += steps;
    check_limit(steps_, max_steps_, "steps through shared references in input of this size");
  }

  [[nodiscard]] std::string path() const {
    std::string name;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      name += concat(i == 0 ? "" : "/", keys_[i]);
      check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
    }
    return name.empty() ? std::string(default_stream) : name;
  }

  template <class Recognise>
  const Finding* examine(const Recognise& recognise) {
    try {
      Finding finding = recognise();
      return finding.kind == Kind::nothing ? nullptr : &findings_.emplace_back(std::move(finding));
    } catch (const Error& error) {
      if (keys_.empty()) throw;
      fail(error.code(), "stream ", quote(path()), ": ", error.what());
    }
  }

  void record(const Finding* finding) {
    found_.push_back({path(), finding});
    spend(found_.back().name.size() + keys_.size());
    check_limit(found_.size(), max_streams, "streams");
    check_limit(found_.size(), max_names_, "streams in input of this size");
    if (keys_.empty() && finding->kind == Kind::stream) has_root_state_ = true;
  }

  void visit(const Value& value, bool expected) {
    if (!may_hold_state(value)) return;
    Visit& seen = visits_[std::get<Node*>(value)];
    if (seen.is_open || seen.is_on_cycle) {
      ++cycles_met_;
      return;
    }
    if (seen.is_barren[expected]) return;
    if (!seen.finding) seen.finding = examine([&] { return recognise(value, expected); });
    if (seen.finding) record(seen.finding);
    if (seen.finding && seen.finding->kind != Kind::doubtful) return;

    check_limit(++depth_, max_depth, "levels of nesting");
    const std::size_t found_before = found_.size();
    const std::uint64_t cycles_before = cycles_met_;
    seen.is_open = true;
    visit_parts(value, expected);
    seen.is_open = false;
    seen.is_on_cycle = cycles_met_ != cycles_before;
    seen.is_barren[expected] = !seen.finding && found_.size() == found_before;
    --depth_;
  }

  void visit_under(std::string key, const Value& value, bool expected) {
    spend(key.size());
    keys_.push_back(std::move(key));
    visit(value, expected);
    keys_.pop_back();
  }

  void visit_parts(const Value& value, bool expected) {
    // The root is expected to be a state, but that says nothing of what it contains.
    const bool inherited = expected && !keys_.empty();
    if (const Sequence* items = as<Sequence>(value)) {
      spend(items->rest.size());
      for (const auto& [index, item] : items->rest) {
        if (may_hold_state(item)) visit_under(concat(index), item, inherited);
      }
    } else if (const Dict* dict = as<Dict>(value)) {
      visit_entries(*dict, inherited);
    } else if (const Object* object = as<Object>(value)) {
      visit_object(*object, expected);
    } else if (const Array* array = as<Array>(value)) {
      visit_rows(*array, expected);
    }
  }

  void visit_entries(const Dict& dict, bool inherited) {
    spend(dict.entries.size());
    for (std::size_t i = 0; i < dict.entries.size(); ++i) {
      const auto& [key, value] = dict.entries[i];
      if (may_hold_state(key)) visit_under(concat(i), key, false);
      if (!may_hold_state(value)) continue;
      visit_under(key_name(key, i), value, inherited || suggests_state(text_of(key)));
    }
  }

  // An object's attributes and items are named as if they were its keys.
  void visit_object(const Object& object, bool expected) {
    const std::string_view name = name_of(object.callable);
    const Sequence* arguments = as<Sequence>(object.arguments);
    const Sequence* parts = as<Sequence>(object.state);
    if (name.starts_with("numpy.random.") && name.ends_with("_ctor")) {
      // NumPy 2 passes the bit generator as an argument, and RandomState repeats it in its state.
      const bool has_state = may_hold_state(object.state);
      if (parts && parts->size == 2) return visit(parts->at(0), true);  // and a seed sequence
      if (has_state) return visit(object.state, true);
      if (arguments && arguments->size > 0) return visit(arguments->at(0), true);
    }
    if (name == "torch._C.Generator" && parts && parts->size == 3) {
      return visit(parts->at(2), true);  // after the seed and the offset
    }
    // A class with __slots__ has two dictionaries of attributes.
    if (parts && parts->size == 2 && as<Dict>(parts->at(1))) {
      visit(parts->at(0), expected);
      visit(parts->at(1), expected);
    } else {
      visit(object.state, expected || name == "random.Random");
    }
    for (const Value& part : {object.entries, object.items, object.arguments, object.callable}) {
      visit(part, expected);
    }
  }

  // States gathered from all ranks are often stacked into one tensor. Weights can have such a
  // shape too, so without a telling name the first row decides.
  void visit_rows(const Array& array, bool expected) {
    if (!array.rows || !may_be_state_length(array.length)) return;
    Array row = array;
    for (std::uint64_t i = 0; i < *array.rows; ++i, row.offset += array.row_stride) {
      spend(array.length / 2);
      keys_.push_back(concat(i));
      const Finding* finding = examine([&] { return recognise_row(row, expected || i > 0); });
      const bool is_state = finding && finding->kind != Kind::doubtful;
      if (is_state || (finding && expected)) record(finding);
      keys_.pop_back();
      if (!is_state) return;
    }
  }

  Contents collect() {
    Contents contents;
    std::map<std::string_view, std::size_t> uses;
    for (const Named& named : found_) {
      if (named.finding->kind != Kind::doubtful) uses.emplace(named.name, 0);
    }
    for (const auto& [path, finding] : found_) {
      if (finding->kind == Kind::doubtful) {
        if (contents.warnings.size() == max_warnings) continue;
        contents.warnings.push_back(concat("left out ", quote(path), ": ", finding->reason));
        continue;
      }
      std::string name = path;
      if (std::size_t& count = uses[path]; ++count > 1) {
        while (uses.contains(name = concat(path, "#", count))) ++count;
      }
      if (finding->kind == Kind::stream) {
        contents.streams.emplace(std::move(name), *finding->snapshot);
      } else {
        contents.unsupported.push_back({std::move(name), finding->reason});
      }
    }
    contents.lone_state = has_root_state_ && found_.size() == 1;
    return contents;
  }

  std::uint64_t max_steps_;
  std::uint64_t max_names_;  // each needs a reference, and beyond a point room for its own words
  std::uint64_t steps_ = 0;
  std::uint64_t cycles_met_ = 0;
  std::size_t depth_ = 0;
  bool has_root_state_ = false;
  std::vector<std::string> keys_;
  std::unordered_map<const Node*, Visit> visits_;
  std::deque<Finding> findings_;
  std::vector<Named> found_;
};

}  // namespace

Contents find_states(const Heap& heap, const Value& root, std::uint64_t input_bytes) {
  return Search(heap, input_bytes).run(root);
}

}  // namespace twistate::python
