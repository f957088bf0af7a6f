// .rds and .RData files, by the grammar of R's serialization ("R Internals", Serialization
// Formats). No object says how long it is, so each kind must be walked to get past it. Nothing is
// evaluated.
#include <cmath>
#include <map>

#include "base/file_marks.h"
#include "formats/compressed/inflated.h"
#include "formats/io/text.h"
#include "formats/r/flags.h"
#include "formats/r/seeds.h"
#include "formats/read.h"
#include "mt/recurrence.h"

namespace twistate::rds {
namespace {

// A formula nests once for each of its terms.
constexpr std::size_t max_depth = 2000;
constexpr std::size_t max_enclosures = 4;

// By place, from 1: the elements of a list that lead to seeds.
using Unnamed = std::map<std::uint64_t, Link*>;

// What an object is to the one that holds it.
struct Role {
  Evidence evidence = Evidence::none;
  bool is_hash_table = false;
  const Unnamed* names_for = nullptr;
};

Node unread(std::string_view reason, std::string digest = {}) {
  const Error cause(ErrorCode::invalid_format, std::string(reason));
  return {.own = std::make_unique<Findings>(
              Findings::lone(Finding::of(Finding::Kind::unread, cause, std::move(digest))))};
}

// memCompress(serialize(x)) is known by its start, and compared by its bytes.
Node packed_object(Cursor& cursor, std::string_view codec) {
  constexpr std::uint64_t block_of_bzip2 = 1 << 20;
  const std::string front = cursor.bytes(std::min(cursor.remaining(), block_of_bzip2));
  const MemorySource source(front);
  try {
    Budget budget(front.size());
    if (!opening_of(inflated_head(source, codec, budget, Opening::most_bytes))) return {};
  } catch (const Error& error) {
    if (error.code() != ErrorCode::unsupported) return {};
  }
  return unread(concat("it is compressed with ", codec, "; save it without memCompress()"),
                digest_of(source) + digest_of(cursor));
}

// Methods that give a Node* give null, a symbol, or what leads to a seed. Those that the recursion
// does not pass through are kept out of line, and their variables off its stack.
class Walker {
 public:
  Walker(Scanner& in, Graph& graph, std::size_t depth = 0, std::size_t enclosures = 0)
      : in_(in), graph_(graph), depth_(depth), enclosures_(enclosures) {}

  Node* object(const Role& role = {}) { return object(next_flags(), role); }

 private:
  struct Deeper {
    explicit Deeper(std::size_t& depth) : depth(depth) {
      check_limit(++depth, max_depth, "levels of nesting");
    }
    ~Deeper() { --depth; }
    std::size_t& depth;
  };

  Flags next_flags() { return {in_.integer()}; }

  Node* object(Flags flags, const Role& role) {
    const Deeper deeper(depth_);
    Node node;
    switch (flags.type()) {
      case null:
      case base_environment:
      case empty_environment:
      case global_environment:
      case base_name_space:
      case missing_argument:
      case unbound_value:
        return nullptr;
      case reference:
        return referred_to(flags);
      case symbol:
        return read_symbol();
      case persistent_name:
      case package:
      case name_space:
        return read_names_of_environment();
      case environment:
      case external_pointer:
      case weak_reference:
        return read_shared(flags);
      case pairlist:
      case call:
      case dots:
        read_cells(flags, node);
        return graph_.add_if_useful(node);
      case closure:
      case promise:
        read_function(flags, node);
        return graph_.add_if_useful(node);
      case list:
      case expressions:
        read_elements(node, role);
        break;
      case altrep:
        read_altrep(node, role);
        break;
      case byte_code:
        in_.skip(1, 4);  // how many pieces of code are repeated
        read_byte_code(node);
        break;
      case s4_object:
        graph_.holds_more = true;
        break;
      default:
        read_plain(flags, node, role);
    }
    if (flags.has_attributes() || flags.type() == altrep)
      read_attributes(node, flags.type() == s4_object);
    return graph_.add_if_useful(node);
  }

  [[gnu::noinline]] void read_plain(Flags flags, Node& node, const Role& role) {
    const int type = flags.type();
    if (type == string || type == special || type == builtin) return void(in_.text());
    if (type == logicals) return in_.skip(in_.length(), 4);
    if (type == complexes) return in_.skip(2 * in_.length(), 8);
    if (type == raws) return read_raws(node);
    if (type != strings && type != integers && type != doubles)
      in_.refuse("there is no object of type ", type);
    const std::uint64_t length = in_.length();
    if (type != strings && !role.names_for) {
      node = read_numbers(in_, graph_, length, type == doubles, role.evidence);
      return;
    }
    for (std::uint64_t place = 1; place <= length; ++place) {
      if (type == strings) {
        const bool is_wanted = role.names_for && role.names_for->contains(place);
        give_name(role, place, read_string(is_wanted));
      } else {
        give_number_as_name(role, place, type == doubles ? in_.real() : in_.integer());
      }
    }
  }

  std::string read_string(bool is_wanted) {
    const Flags flags = next_flags();
    if (flags.type() != string) in_.refuse("a string has type ", flags.type());
    std::string text = in_.text(is_wanted ? max_name_bytes + 1 : 0);
    if (flags.has_attributes()) object();
    return text;
  }

  void give_name(const Role& role, std::uint64_t place, const std::string& name) {
    if (name.empty() || !role.names_for->contains(place)) return;
    graph_.charge(name.size());
    role.names_for->at(place)->after = "$" + name;
  }

  // R turns numbers into names only when they are used. Longer ones may get an exponent.
  void give_number_as_name(const Role& role, std::uint64_t place, double number) {
    if (std::abs(number) < 1e5 && number == std::trunc(number))
      give_name(role, place, concat(static_cast<int>(number)));
  }

  // Symbols, environments and pointers are written once, and then referred to by their turn.
  Node* remember(Node node = {}) { return shared_.emplace_back(graph_.add(std::move(node))); }

  [[gnu::noinline]] Node* referred_to(Flags flags) {
    std::uint64_t index = static_cast<std::uint32_t>(flags.bits) >> 8;
    if (index == 0) index = in_.count();
    if (index == 0 || index > shared_.size())
      in_.refuse("it refers to object ", index, " of ", shared_.size());
    return shared_[index - 1];
  }

  [[gnu::noinline]] Node* read_symbol() { return remember({.symbol = read_string(true)}); }

  [[gnu::noinline]] Node* read_names_of_environment() {
    in_.skip(1, 4);
    for (std::uint64_t left = in_.count(); left > 0; --left) read_string(false);
    return remember();
  }

  // Its links are set last, so a reference from within leads nowhere, and no cycle forms.
  [[gnu::noinline]] Node* read_shared(Flags flags) {
    graph_.holds_more = true;
    Node* const shared = remember();
    Node node;
    if (flags.type() == environment) {
      in_.skip(1, 4);  // whether it is locked
      graph_.link(node, object(), "parent.env(", ")");
      graph_.link(node, object());
      graph_.link(node, object({.is_hash_table = true}));
    } else if (flags.type() == external_pointer) {
      graph_.link(node, object(), "", "$.protected");
      graph_.link(node, object(), "", "$.tag");
    }
    if (flags.has_attributes() || flags.type() == environment) read_attributes(node);
    shared->links = std::move(node.links);
    return shared;
  }

  [[gnu::noinline]] void link_element(Node& whole, Node* part, std::uint64_t place,
                                      const Node* tag = nullptr) {
    graph_.holds_more |= !leads_to_seed(part);
    if (!leads_to_seed(part)) return;
    const bool has_tag = tag && !tag->symbol.empty();
    graph_.link(whole, part, "", has_tag ? "$" + tag->symbol : concat("[[", place, "]]"));
    whole.links.back().place = place;
  }

  [[gnu::noinline]] void read_elements(Node& node, const Role& role) {
    const std::uint64_t length = in_.length();
    for (std::uint64_t place = 1; place <= length; ++place) {
      role.is_hash_table ? graph_.link(node, object()) : link_element(node, object(), place);
    }
  }

  [[gnu::noinline]] void read_cells(Flags flags, Node& node) {
    std::uint64_t place = 1;
    for (; flags.is_cell(); flags = next_flags(), ++place) {
      if (flags.has_attributes()) read_attributes(node);
      const Node* const tag = flags.has_tag() ? object() : nullptr;
      const bool is_named_so = tag && tag->symbol == ".Random.seed";
      link_element(node, object({is_named_so ? Evidence::is_named_so : Evidence::none}), place,
                   tag);
    }
    if (flags.type() != null) link_element(node, object(flags, {}), place);
  }

  [[gnu::noinline]] void read_function(Flags flags, Node& node) {
    graph_.holds_more = true;
    if (flags.has_attributes()) read_attributes(node);
    if (flags.has_tag()) graph_.link(node, object(), "environment(", ")");
    graph_.link(node, object());  // the arguments, or a promise's value
    graph_.link(node, object(), "body(", ")");
  }

  [[gnu::noinline]] void read_attributes(Node& node, bool are_slots = false) {
    Flags flags = next_flags();
    for (bool awaits_names = true; flags.is_cell(); flags = next_flags()) {
      if (flags.has_attributes()) graph_.link(node, object());
      const Node* const tag = flags.has_tag() ? object() : nullptr;
      const std::string_view name = tag ? std::string_view(tag->symbol) : "";
      graph_.holds_more |= name != "names" && name != "dim";
      if (name == "names" && std::exchange(awaits_names, false)) {
        read_names(node);
      } else {
        link_attribute(node, object(), name, are_slots);
      }
    }
    graph_.link(node, object(flags, {}));
  }

  [[gnu::noinline]] void link_attribute(Node& node, Node* value, std::string_view name,
                                        bool is_slot) {
    if (!leads_to_seed(value)) return;
    graph_.link(node, value, is_slot ? "" : "attr(",
                is_slot ? concat("@", name) : concat(", \"", name, "\")"));
  }

  [[gnu::noinline]] void read_names(Node& node) {
    graph_.charge(node.links.size() * sizeof(Link));
    Unnamed unnamed;
    for (Link& link : node.links) {
      if (link.place > 0) unnamed[link.place] = &link;
    }
    graph_.link(node, object({.names_for = unnamed.empty() ? nullptr : &unnamed}), "names(", ")");
  }

  // A vector in a form of its own: its class, and that class's state.
  [[gnu::noinline]] void read_altrep(Node& node, const Role& role) {
    if (const Flags info = next_flags(); !info.is_cell() || info.has_attributes() || info.has_tag())
      in_.refuse("an ALTREP vector has no class");
    const Node* const form = object();
    const std::string_view name = form ? std::string_view(form->symbol) : "";
    object();  // the class's package and type
    const Flags state = next_flags();
    const bool is_pair = state.is_cell() && !state.has_attributes() && !state.has_tag();
    if (is_pair && (name.starts_with("wrap_") || (name == "deferred_string" && role.names_for))) {
      // An ordinary vector, and what R knows of it.
      const Flags flags = next_flags();
      Node* const inner = object(flags, role);
      // A list's names come with the wrapper.
      const bool is_list = inner != nullptr && flags.type() == list;
      is_list ? std::swap(node, *inner) : graph_.link(node, inner);
      graph_.link(node, object());
    } else if (name == "compact_intseq" && role.names_for && state.bits == doubles) {
      name_by_sequence(role);
    } else {
      graph_.holds_more = true;
      graph_.link(node, object(state, {}));
    }
  }

  [[gnu::noinline]] void name_by_sequence(const Role& role) {
    if (in_.length() != 3) in_.refuse("a sequence lacks its length, start or step");
    in_.skip(1, 8);
    const double start = in_.real();
    const double step = in_.real();
    for (const auto& [place, link] : *role.names_for)
      give_number_as_name(role, place, start + step * static_cast<double>(place - 1));
  }

  // The instructions, and the constants, each after its type.
  [[gnu::noinline]] void read_byte_code(Node& node) {
    const Deeper deeper(depth_);
    graph_.holds_more = true;
    object();
    for (std::uint64_t left = in_.count(); left > 0; --left) {
      const std::int32_t type = in_.integer();
      type == byte_code ? read_byte_code(node) : read_code(type, node);
    }
  }

  // Byte code has its own spelling of calls, in which they can be shared.
  [[gnu::noinline]] void read_code(std::int32_t type, Node& node) {
    const Deeper deeper(depth_);
    for (;; type = in_.integer()) {
      if (type == repeated_code) return in_.skip(1, 4);
      if (type == code_to_repeat) {
        in_.skip(1, 4);
        type = in_.integer();
      }
      if (type == call_with_attributes || type == pairlist_with_attributes) {
        read_attributes(node);
      } else if (type != call && type != pairlist) {
        return graph_.link(node, object());
      }
      object();  // the tag
      read_code(in_.integer(), node);
    }
  }

  // They may be what serialize() made of a seed.
  [[gnu::noinline]] void read_raws(Node& node) {
    const RawSource bytes(in_, in_.length());
    Cursor cursor(borrowed(bytes));
    if (const std::optional<Opening> opening = opening_of(cursor.ahead(Opening::most_bytes))) {
      graph_.holds_more = true;
      check_limit(enclosures_ + 1, max_enclosures, "levels of files inside each other");
      try {
        Scanner scanner(cursor, *opening);
        Walker inner(scanner, graph_, depth_, enclosures_ + 1);
        graph_.link(node, inner.object(), "unserialize(", ")");
      } catch (const Error& error) {
        if (bytes.has_failed || !is_about_contents(error)) throw;
        node = unread(error.what());
      }
    } else if (const std::string_view codec = compression_of(cursor.ahead(16)); !codec.empty()) {
      node = packed_object(cursor, codec);
    } else if (const std::string_view advice = foreign_container(cursor.ahead(32));
               !advice.empty() && bytes.size() >= sizeof(Block)) {
      node = unread(advice, digest_of(cursor));
    }
    bytes.finish();
  }

  static bool is_about_contents(const Error& error) {
    return error.code() == ErrorCode::invalid_format || error.code() == ErrorCode::invalid_state;
  }

  Scanner& in_;
  Graph& graph_;
  std::size_t depth_;
  std::size_t enclosures_;
  std::vector<Node*> shared_;
};

Findings read_objects(Input& input) {
  const std::optional<Opening> opening = opening_of(input.head);
  if (!opening) {
    fail(ErrorCode::invalid_format,
         "it does not start as R's serialization does, in version 2 or 3");
  }
  Cursor cursor(borrowed(input.source));
  Scanner scanner(cursor, *opening);
  Graph graph(input.budget, input.source.size());
  Findings found = graph.named_from(Walker(scanner, graph).object({Evidence::is_whole_file}));
  found.format = opening->is_workspace ? Format::rdata : Format::rds;
  found.is_one_state &= found.named.size() == 1;
  while (opening->encoding == Encoding::ascii && cursor.remaining() > 0 &&
         is_space(cursor.ahead(1)[0])) {
    cursor.drop(1);
  }
  if (cursor.remaining() > 0) {
    const Node rest = unread("it follows the one object that R reads from the file",
                             digest_of(*cursor.skip(cursor.remaining())));
    found.add("other data", std::move(*rest.own));
  }
  return found;
}

}  // namespace
}  // namespace twistate::rds

namespace twistate {

// detect() knows their first bytes.
extern constexpr FormatRow rds_format{.name = "rds", .is_binary = true, .read = rds::read_objects};
extern constexpr FormatRow rdata_format{
    .name = "rdata", .is_binary = true, .read = rds::read_objects};

}  // namespace twistate
