// What is kept of R's objects: the seeds, and the ways that lead to them.
#pragma once

#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "formats/findings.h"
#include "formats/io/budget.h"

namespace twistate::rds {

struct Node;

// The name of the part is `before`, the name of the whole, and `after`.
struct Link {
  std::string_view before{};
  std::string after{};
  std::uint64_t place = 0;  // from 1, in a list whose names may follow
  Node* to = nullptr;
};

struct Node {
  std::vector<Link> links{};
  std::unique_ptr<Findings> own{};
  std::string symbol{};
  bool is_named = false;
};

inline bool leads_to_seed(const Node* node) { return node && (node->own || !node->links.empty()); }

// Owns the nodes. Throws Error (limit_exceeded) once they outgrow the budget.
class Graph {
 public:
  Graph(Budget& budget, std::uint64_t bytes)
      : budget_(budget), max_bytes_(budget.heap_bytes(bytes)) {}

  Node* add(Node node);
  // Null if it leads to no seed.
  Node* add_if_useful(Node& node) { return leads_to_seed(&node) ? add(std::move(node)) : nullptr; }
  // Does nothing unless `part` leads to a seed.
  void link(Node& whole, Node* part, std::string_view before = {}, std::string_view after = {});
  void charge(std::uint64_t bytes);

  // An environment is one object however many ways lead to it, so it gets only its shortest name.
  Findings named_from(Node* root);

  bool holds_more = false;

 private:
  Budget& budget_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_ = 0;
  std::deque<Node> nodes_;
};

}  // namespace twistate::rds
