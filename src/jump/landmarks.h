// The baby steps of a baby-step giant-step search, kept small by distinguished points.
//
// A landmark is a place in the stream with a rare word. Two states a short way apart meet the same
// landmarks, so a table of those in a stretch recognises any state that lies in that stretch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "mt/parameters.h"

namespace twistate {

// A state seems to lie `offset` words after the stretch's start. Only a hash agrees, so check it.
struct Sighting {
  std::size_t stretch;
  std::int64_t offset;
};

template <class AnyState>
class Landmarks {
 public:
  // Scans `length` words from each of the `starts`.
  Landmarks(const std::vector<const AnyState*>& starts, std::uint64_t length);

  // Includes every stretch that holds `state`, and perhaps some that begin or end close by.
  [[nodiscard]] std::vector<Sighting> locate(const AnyState& state) const;

 private:
  struct Entry {
    std::size_t hash;
    Sighting place;
  };

  std::vector<Entry> entries_;  // in order of hash
};

// The stretch length that makes a search quickest, if it scans that many stretches and covers
// `reach` words by that many series of giant steps.
std::uint64_t best_stride(std::uint64_t reach, std::size_t stretches, std::size_t series);

}  // namespace twistate
