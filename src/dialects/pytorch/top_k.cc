// PyTorch calls partial_sort, or nth_element and sort. None is stable, and ties are common among
// float32 scores, so the result depends on the standard library. These are Musser's introselect and
// introsort with the choices that libstdc++ makes, so that ours does not.
#include "dialects/pytorch/top_k.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace twistate::pytorch {
namespace {

using Entries = std::span<Ranked>;

// The heap's root is its worst entry. The hole sinks to a leaf, and `entry` rises from there.
void sift(Entries heap, std::size_t top, Ranked entry) {
  std::size_t hole = top;
  for (std::size_t child; (child = 2 * hole + 1) < heap.size(); hole = child) {
    if (child + 1 < heap.size() && !outranks(heap[child + 1], heap[child])) ++child;
    heap[hole] = heap[child];
  }
  for (; hole > top && outranks(heap[(hole - 1) / 2], entry); hole = (hole - 1) / 2) {
    heap[hole] = heap[(hole - 1) / 2];
  }
  heap[hole] = entry;
}

void select_into_heap(Entries entries, std::size_t k) {
  const Entries heap = entries.first(k);
  for (std::size_t i = k / 2; i-- > 0;) sift(heap, i, heap[i]);
  for (Ranked& entry : entries.subspan(k)) {
    if (outranks(entry, heap[0])) sift(heap, 0, std::exchange(entry, heap[0]));
  }
}

void partial_heap_sort(Entries entries, std::size_t k) {
  select_into_heap(entries, k);
  while (--k > 0) sift(entries.first(k), 0, std::exchange(entries[k], entries[0]));
}

void insertion_sort(Entries entries) {
  for (auto next = entries.begin(); next != entries.end(); ++next) {
    std::rotate(std::upper_bound(entries.begin(), next, *next, outranks), next, next + 1);
  }
}

Ranked& median(Ranked& a, Ranked& b, Ranked& c) {
  if (outranks(a, b)) return outranks(b, c) ? b : outranks(a, c) ? c : a;
  return outranks(a, c) ? a : outranks(b, c) ? c : b;
}

// Hoare's partition around a median of three, which stays first. Returns the left part's size.
std::size_t partition(Entries entries) {
  std::swap(entries[0], median(entries[1], entries[entries.size() / 2], entries.back()));
  for (std::size_t left = 1, right = entries.size() - 1;; ++left, --right) {
    while (outranks(entries[left], entries[0])) ++left;
    while (outranks(entries[0], entries[right])) --right;
    if (left >= right) return left;
    std::swap(entries[left], entries[right]);
  }
}

std::size_t depth_limit(Entries entries) {
  return 2 * static_cast<std::size_t>(std::bit_width(entries.size() / 2));
}

void introsort(Entries entries, std::size_t depth) {
  if (entries.size() <= 16) {
    insertion_sort(entries);
  } else if (depth == 0) {
    partial_heap_sort(entries, entries.size());
  } else {
    const std::size_t cut = partition(entries);
    introsort(entries.first(cut), depth - 1);
    introsort(entries.subspan(cut), depth - 1);
  }
}

void introselect(Entries entries, std::size_t nth, std::size_t depth) {
  if (entries.size() <= 3) {
    insertion_sort(entries);
  } else if (depth == 0) {
    select_into_heap(entries, nth + 1);
    std::swap(entries[0], entries[nth]);
  } else if (const std::size_t cut = partition(entries); nth < cut) {
    introselect(entries.first(cut), nth, depth - 1);
  } else {
    introselect(entries.subspan(cut), nth - cut, depth - 1);
  }
}

}  // namespace

void move_top_k_to_front(std::span<Ranked> entries, std::size_t k) {
  if (k * 64 <= entries.size()) {
    partial_heap_sort(entries, k);
    return;
  }
  introselect(entries, k - 1, depth_limit(entries));
  const Entries better = entries.first(k - 1);
  introsort(better, depth_limit(better));
}

}  // namespace twistate::pytorch
