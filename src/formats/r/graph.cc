#include "formats/r/graph.h"

#include <map>

namespace twistate::rds {
namespace {

// The outermost object has no name: it is left out, or is "." in a call.
std::string name_through(const std::string& whole, const Link& link) {
  if (!whole.empty()) return concat(link.before, whole, link.after);
  if (!link.before.empty()) return concat(link.before, ".", link.after);
  return link.after.substr(link.after.starts_with('$') || link.after.starts_with('@') ? 1 : 0);
}

}  // namespace

void Graph::charge(std::uint64_t bytes) {
  check_limit(bytes_ += bytes, max_bytes_, "bytes of R's symbols, environments and seeds");
}

Node* Graph::add(Node node) {
  charge(sizeof(Node) + sizeof(Node*) + node.symbol.size());
  if (node.own) {
    const bool is_state = node.own->has(Finding::Kind::state);
    charge(sizeof(Findings) + sizeof(Finding) + (is_state ? sizeof(EitherSnapshot) : 0));
    budget_.admit_tree(sizeof(Node));
    budget_.count_name(is_state);
  }
  return &nodes_.emplace_back(std::move(node));
}

void Graph::link(Node& whole, Node* part, std::string_view before, std::string_view after) {
  if (!leads_to_seed(part)) return;
  charge(2 * sizeof(Link) + after.size());
  whole.links.push_back({.before = before, .after = std::string(after), .to = part});
}

Findings Graph::named_from(Node* root) {
  Findings found{.holds_more = holds_more};
  std::multimap<std::pair<std::size_t, std::string>, Node*> waiting;
  if (root != nullptr) waiting.insert({{0, ""}, root});
  while (!waiting.empty()) {
    const auto entry = waiting.extract(waiting.begin());
    const std::string& name = entry.key().second;
    Node& node = *entry.mapped();
    if (std::exchange(node.is_named, true)) continue;
    if (node.own) found.add(is_utf8(name) ? name : printable(name), std::move(*node.own));
    for (const Link& link : node.links) {
      const std::string longer = name_through(name, link);
      check_limit(longer.size(), max_name_bytes, "bytes in a stream's name");
      charge(longer.size());
      waiting.insert({{longer.size(), longer}, link.to});
    }
  }
  return found;
}

}  // namespace twistate::rds
