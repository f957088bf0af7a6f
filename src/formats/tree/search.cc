#include "formats/tree/search.h"

#include <array>
#include <set>
#include <unordered_map>

#include "base/names.h"
#include "base/progress.h"
#include "formats/json/checkpoint.h"
#include "formats/repair/repair.h"
#include "formats/tree/forms.h"

namespace twistate::tree {
namespace {

using Kind = Finding::Kind;

// Objects that point to each other nest more deeply than any data that people write.
constexpr std::size_t max_depth = 1000;
// A replay buffer may hold more compressed frames than a file may have streams.
constexpr std::size_t max_named_unread = 100'000;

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
    const std::string name = text->whole ? text->whole->head(max_name_bytes + 1)
                                         : text->text.substr(0, max_name_bytes + 1);
    return is_utf8(name) ? name : printable(name);
  }
  return std::holds_alternative<Node*>(key) && !as<Digits>(key) ? concat(index) : describe(key);
}

// A shared value is named once for each path to it, since two ranks that share a state are worth
// seeing. Values that hold no state, or lie on a cycle, are searched only once.
class Search {
 public:
  Search(const Heap& heap, Budget& budget) : heap_(heap), budget_(budget) {}

  Findings run(const Value& root, bool expected) {
    budget_.admit_tree(heap_.bytes());
    found_.holds_more = heap_.drops_data;
    visit(root, expected);
    skips_seen_ = true;
    for (std::size_t i = 0; i < heap_.side_effects.size(); ++i) {
      visit_under(concat("side effect ", i), heap_.side_effects[i], false);
    }
    forbid_futile_repairs();
    if (unread_ > max_named_unread) {
      const Error cause(
          ErrorCode::unsupported,
          concat("it stands for the unread parts after the first ", max_named_unread));
      found_.add("other parts", Finding::of(Kind::unread, cause, unnamed_digest_));
    }
    return std::move(found_);
  }

 private:
  struct Visit {
    bool is_open = false;
    bool is_on_cycle = false;
    std::array<bool, 2> is_barren{};  // by whether a state was expected
    std::unique_ptr<Findings> own{};  // what the value itself is
  };

  struct User {
    std::size_t finding;
    const Object* object;
    const Object* bit_generator;
  };

  [[nodiscard]] std::string path() const {
    std::string name;
    for (std::size_t i = 0; i < keys_.size(); ++i) {
      name += concat(i == 0 ? "" : "/", keys_[i]);
      check_limit(name.size(), max_name_bytes, "bytes in a stream's name");
    }
    return name;
  }

  Findings examine(const Value& value, bool expected) {
    if (++examined_ % 256 == 0) report_progress("searching for states", examined_, 0);
    try {
      return as<Text>(value) || as<Array>(value) ? recognise_bytes(value, expected, budget_)
                                                 : recognise_container(value, expected);
    } catch (const Error& error) {
      if (keys_.empty()) throw;
      fail(error.code(), "stream ", quote(path()), ": ", error.what());
    }
  }

  // Gives a patch to the findings that `value` has just made, if a repair is about them.
  void prepare_repair(const Value& value, std::size_t count) {
    const Repair* repair = budget_.repair;
    for (std::size_t i = 0; repair != nullptr && i < count; ++i) {
      auto& [name, finding] = found_.named[found_.named.size() - count + i];
      if (finding.is_enclosed || !repair->concerns(name, finding)) continue;
      repair->attempt(finding, [&, form = finding.form](Edits& edits) {
        if (checkpoints_open_ > 0)
          refuse_edit("its checkpoint lies within other data, and has a checksum of its own");
        edit_state(heap_, value, form, i, repair->to, edits);
      });
    }
  }

  // Notes the findings from `first` on, which are those of a NumPy object.
  void note_bit_generator(const Object& object, std::size_t first) {
    const Sequence* arguments = as<Sequence>(object.arguments);
    const Object* bits = arguments && arguments->size > 0 ? as<Object>(arguments->at(0)) : nullptr;
    if (bits && may_hold_state(object.state)) setters_[bits].insert(&object);
    for (std::size_t i = first; i < found_.named.size(); ++i) {
      if (found_.named[i].second.patch) users_.push_back({i, &object, bits ? bits : &object});
    }
  }

  // Loading a RandomState sets the state of its bit generator, whatever else shares that.
  void forbid_futile_repairs() {
    for (const auto& [index, object, bits] : users_) {
      if (setters_[bits].size() == setters_[bits].count(object)) continue;
      forbid_repair(found_.named[index].second, ErrorCode::unsupported,
                    "it shares its bit generator with a RandomState, which sets the state anew "
                    "when it is loaded");
    }
  }

  // One part without a digest leaves the rest without one too.
  void add_unnamed(const std::string& name, const std::string& digest) {
    const bool is_known = !unnamed_digest_.empty() && !digest.empty();
    unnamed_digest_ =
        is_known ? digest_of(MemorySource(concat(unnamed_digest_, digest, name))) : "";
    found_.holds_more = true;
  }

  void record(const Findings& own, const Value& value) {
    const std::string name = path();
    for (const auto& entry : own.named) {
      budget_.step(name.size() + keys_.size());
      budget_.count_name(entry.second.kind == Kind::state);
    }
    if (own.named.size() == 1 && own.named[0].second.kind == Kind::unread &&
        ++unread_ > max_named_unread) {
      return add_unnamed(name, own.named[0].second.digest);
    }
    found_.add(name, own);
    prepare_repair(value, own.named.size());
  }

  void visit(const Value& value, bool expected) {
    if (!may_hold_state(value)) return void(found_.holds_more = true);
    if (const Found* found = as<Found>(value)) {
      found_.is_one_state |= keys_.empty();
      found_.add(path(), *found->finding);
      return prepare_repair(value, 1);
    }
    const auto [entry, is_new] = visits_.try_emplace(std::get<Node*>(value));
    Visit& seen = entry->second;
    if (seen.is_open || seen.is_on_cycle) return void(++cycles_met_);
    if (seen.is_barren[expected] || (skips_seen_ && !is_new)) return;
    const Array* array = as<Array>(value);
    if (!seen.own && !as<Object>(value) && !(array && !array->outer.empty())) {
      Findings own = examine(value, expected);
      if (!own.named.empty()) seen.own = std::make_unique<Findings>(std::move(own));
    }
    const std::size_t found_before = found_.named.size() + unread_;
    if (seen.own) record(*seen.own, value);

    check_limit(++depth_, max_depth, "levels of nesting");
    const std::uint64_t cycles_before = cycles_met_;
    const bool has_checksum =
        budget_.repair && is_checkpoint(value) && member(*as<Dict>(value), "checksum");
    checkpoints_open_ += has_checksum;
    seen.is_open = true;
    visit_parts(value, expected, seen.own ? &seen.own->named[0].second : nullptr);
    seen.is_open = false;
    checkpoints_open_ -= has_checksum;
    seen.is_on_cycle = cycles_met_ != cycles_before;
    seen.is_barren[expected] = found_.named.size() + unread_ == found_before;
    --depth_;
  }

  void visit_under(std::string key, const Value& value, bool expected) {
    budget_.step(key.size());
    keys_.push_back(std::move(key));
    visit(value, expected);
    keys_.pop_back();
  }

  // Those that `own`, which is what the value itself is, has not used up.
  // Each kind has a frame of its own, or the deepest nesting would overflow a stack under ASan.
  void visit_parts(const Value& value, bool expected, const Finding* own) {
    if (own && (own->kind == Kind::unread || own->kind == Kind::resemblance)) own = nullptr;
    // The root is expected to be a state, but that says nothing of what it contains.
    const bool inherited = expected && !keys_.empty();
    if (const Dict* dict = as<Dict>(value)) return visit_entries(*dict, inherited, own);
    if (own) return;
    if (const Sequence* items = as<Sequence>(value)) return visit_items(*items, 0, inherited);
    if (const Object* object = as<Object>(value)) return visit_object(*object, expected);
    const Array* array = as<Array>(value);
    const bool is_stack = array && !array->outer.empty() && may_be_stacked_states(*array, expected);
    is_in_stack_ = false;
    if (!is_stack || !visit_rows(*array, expected)) found_.holds_more = true;
  }

  void visit_items(const Sequence& items, std::size_t first, bool inherited) {
    budget_.step(items.rest.size());
    std::size_t visited = first;
    for (const auto& [index, item] : items.rest) {
      if (index < first || !may_hold_state(item)) continue;
      visit_under(concat(index), item, inherited);
      ++visited;
    }
    found_.holds_more |= visited < items.size;
  }

  [[gnu::noinline]] void visit_entries(const Dict& dict, bool inherited, const Finding* own) {
    budget_.step(dict.entries.size());
    for (std::size_t i = 0; i < dict.entries.size(); ++i) {
      const auto& [key, value] = dict.entries[i];
      if (own && is_field_of(*own, text_of(key))) continue;
      if (may_hold_state(key) && !as<Text>(key)) visit_under(concat(i), key, false);
      if (may_hold_state(value)) {
        visit_under(key_name(key, i), value, inherited || suggests_state(text_of(key)));
      } else {
        found_.holds_more = true;
      }
    }
  }

  // The objects that are a generator and no more. False for any other.
  [[gnu::noinline]] bool visit_generator(const Object& object) {
    const std::string_view name = name_of(object.callable);
    const Sequence* arguments = as<Sequence>(object.arguments);
    const Sequence* parts = as<Sequence>(object.state);
    const bool is_numpy = name.starts_with("numpy.random.") && name.ends_with("_ctor");
    const bool is_ours = name.starts_with("twistate.");
    const bool is_our_bit_generator =
        is_ours && (name.ends_with(".MT19937") || name.ends_with(".MT19937_64"));
    Value state;
    if (is_numpy && parts && parts->size == 2) {
      state = parts->at(0);  // and a seed sequence
    } else if (name == "torch._C.Generator" && parts && parts->size == 3) {
      state = parts->at(2);  // after the seed and the offset
    } else if (is_numpy && !may_hold_state(object.state) && arguments && arguments->size > 0) {
      state = arguments->at(0);  // NumPy 2 passes the bit generator
    } else if (is_numpy || name == "random.Random" || is_our_bit_generator) {
      state = object.state;
    } else if (is_ours && name.ends_with(".load") && arguments && arguments->size > 2) {
      // A version, a kind and fields. A dialect's further fields are not data of their own.
      state = arguments->at(2);
      if (text_of(arguments->at(1)).find('.') == name.npos) visit_items(*arguments, 3, false);
    }
    if (!may_hold_state(state)) return false;
    const std::size_t first = found_.named.size();
    visit(state, true);
    if (is_numpy && budget_.repair) note_bit_generator(object, first);
    return true;
  }

  // An object's attributes and items are named as if they were its keys.
  [[gnu::noinline]] void visit_object(const Object& object, bool expected) {
    if (visit_generator(object)) return;
    found_.holds_more |= name_of(object.callable) != "collections.OrderedDict";
    // A class with __slots__ has two dictionaries of attributes.
    const Sequence* parts = as<Sequence>(object.state);
    const bool has_slots = parts && parts->size == 2 && as<Dict>(parts->at(1));
    for (const Value& part :
         {has_slots ? parts->at(0) : object.state, has_slots ? parts->at(1) : Value(),
          object.entries, object.items, object.arguments, object.callable}) {
      if (may_hold_state(part)) visit(part, expected);
    }
  }

  // States gathered from all ranks are often stacked into one tensor. Weights can have such a shape
  // too, so without a telling name the first row decides. False once it has decided against.
  bool visit_rows(const Array& array, bool expected) {
    if (array.outer.empty()) {
      budget_.step(array.length / 2);
      Node row{array};
      Findings own = examine(&row, expected || is_in_stack_);
      const Kind kind = own.named.empty() ? Kind::resemblance : own.named[0].second.kind;
      // Each row of a transposed stack costs a pass through all of it, so the first stands for all.
      const bool is_spread = kind == Kind::unread && array.stride != 1 && !is_in_stack_;
      const ByteSource* whole = is_spread ? array.storage->source() : nullptr;
      if (whole) own.named[0].second.digest += digest_of(*whole);
      if (kind != Kind::resemblance) record(own, &row);
      found_.holds_more |= kind == Kind::resemblance;
      is_in_stack_ |= kind != Kind::resemblance && !whole;
      return is_in_stack_;
    }
    Array part = array;
    part.outer.erase(part.outer.begin());
    bool goes_on = true;
    for (std::uint64_t i = 0; goes_on && i < array.outer[0].length; ++i) {
      budget_.step(1);
      keys_.push_back(concat(i));
      goes_on = visit_rows(part, expected);
      keys_.pop_back();
      part.offset += array.outer[0].stride;
    }
    return goes_on;
  }

  const Heap& heap_;
  Budget& budget_;
  Findings found_;
  std::uint64_t examined_ = 0;
  std::uint64_t cycles_met_ = 0;
  std::size_t depth_ = 0;
  std::size_t checkpoints_open_ = 0;
  std::size_t unread_ = 0;
  std::string unnamed_digest_ = "0";
  bool skips_seen_ = false;
  bool is_in_stack_ = false;
  std::vector<std::string> keys_;
  std::unordered_map<const Node*, Visit> visits_;
  std::vector<User> users_;
  std::unordered_map<const Object*, std::set<const Object*>> setters_;  // by bit generator
};

}  // namespace

bool may_hold_state(const Value& value) {
  if (const Text* text = as<Text>(value)) {
    return text->is_bytes || text->whole || text->text.size() > 1000;
  }
  return std::holds_alternative<Node*>(value) && !as<Digits>(value) && !as<Global>(value);
}

Findings find_states(const Heap& heap, const Value& root, bool expected, Budget& budget) {
  return Search(heap, budget).run(root, expected);
}

}  // namespace twistate::tree
