// PyTorch calls partial_sort, or nth_element and sort. None is stable, and ties are common among
// float32 scores, so the result depends on the standard library. These are Musser's introselect and
// introsort with the choices that libstdc++ makes, so that ours does not.
#include "dialects/pytorch/top_k.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

namespace twistate::pytorch {
namespace {

using Entries = std::span<Ranked>;

// The heap's root is its worst entry. The hole sinks to a leaf, and `entry` rises from there.
void sift(Entries heap, std::size_t top, Ranked entry) {
  std::size_t hole = top;
  for (std::size_t child; (child = 2 * hole + 1) < heap.size(); hole = child) {
    if (child + 1 < heap.size()) child += outranks(heap[child + 1], heap[child]) ? 0 : 1;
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

// Stable, like libstdc++'s insertion sort, but with no branch on the ranks.
template <std::size_t Room>
void sort_few(Entries entries) {
  Ranked unsorted[Room] = {};
  std::uint8_t ties[Room] = {};
  std::copy(entries.begin(), entries.end(), unsorted);
  for (const Ranked& entry : std::span(unsorted, entries.size())) {
    std::size_t place = 0;
#pragma GCC unroll 16
    for (const Ranked& other : unsorted) place += outranks(other, entry) ? 1 : 0;
    entries[place + ties[place]++] = entry;
  }
}

Ranked& median(Ranked& a, Ranked& b, Ranked& c) {
  if (outranks(a, b)) return outranks(b, c) ? b : outranks(a, c) ? c : a;
  return outranks(a, c) ? a : outranks(b, c) ? c : b;
}

// Hoare's partition around a median of three, which stays first. Returns the left part's size.
// Where its two scans would stop is listed first, since a branch on each entry would be
// mispredicted. `stops` has room for twice the entries.
std::size_t partition(Entries entries, std::uint32_t* stops) {
  std::swap(entries[0], median(entries[1], entries[entries.size() / 2], entries.back()));
  const Ranked pivot = entries[0];
  const auto size = static_cast<std::uint32_t>(entries.size());
  std::uint32_t* const left = stops;
  std::uint32_t* const right = stops + size;
  std::size_t found = 0;
#pragma GCC unroll 4
  for (std::uint32_t i = 1; i < size; ++i) {
    left[found] = i;
    found += static_cast<std::size_t>(!outranks(entries[i], pivot));
  }
  left[found] = size;
  std::size_t pairs = 0;
  for (std::uint32_t i = size - 1; i > left[pairs]; --i) {
    right[pairs] = i;
    pairs += static_cast<std::size_t>(!outranks(pivot, entries[i]));
  }
  for (std::size_t i = 0; i < pairs; ++i) std::swap(entries[left[i]], entries[right[i]]);
  return std::min(left[pairs], pairs == 0 ? size : right[pairs - 1]);
}

std::size_t depth_limit(Entries entries) {
  return 2 * static_cast<std::size_t>(std::bit_width(entries.size() / 2));
}

void introsort(Entries entries, std::size_t depth, std::uint32_t* stops) {
  if (entries.size() <= 3) {
    sort_few<3>(entries);
  } else if (entries.size() <= 8) {
    sort_few<8>(entries);
  } else if (entries.size() <= 16) {
    sort_few<16>(entries);
  } else if (depth == 0) {
    partial_heap_sort(entries, entries.size());
  } else {
    const std::size_t cut = partition(entries, stops);
    introsort(entries.first(cut), depth - 1, stops);
    introsort(entries.subspan(cut), depth - 1, stops);
  }
}

void introselect(Entries entries, std::size_t nth, std::size_t depth, std::uint32_t* stops) {
  if (entries.size() <= 3) {
    sort_few<3>(entries);
  } else if (depth == 0) {
    select_into_heap(entries, nth + 1);
    std::swap(entries[0], entries[nth]);
  } else if (const std::size_t cut = partition(entries, stops); nth < cut) {
    introselect(entries.first(cut), nth, depth - 1, stops);
  } else {
    introselect(entries.subspan(cut), nth - cut, depth - 1, stops);
  }
}

}  // namespace

void move_top_k_to_front(std::span<Ranked> entries, std::size_t k) {
  if (k * 64 <= entries.size()) {
    partial_heap_sort(entries, k);
    return;
  }
  std::uint32_t few_stops[512];
  std::vector<std::uint32_t> many_stops(
      entries.size() > std::size(few_stops) / 2 ? 2 * entries.size() : 0);
  std::uint32_t* const stops = many_stops.empty() ? few_stops : many_stops.data();
  introselect(entries, k - 1, depth_limit(entries), stops);
  const Entries better = entries.first(k - 1);
  introsort(better, depth_limit(better), stops);
}

}  // namespace twistate::pytorch
