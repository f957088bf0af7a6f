// A flat list of whole numbers, however it was laid out: the text of R and of C++.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace twistate {

struct NumberList {
  std::vector<std::int64_t> numbers;  // R's NA is -2^31, which has the same bits
  bool may_be_cut = false;            // nothing follows the last digit
};

inline constexpr std::string_view other_data_advice =
    "; if the file holds other data too, cut the state out of it first";

// Skips titles, labels, comments and row numbers. Throws, naming the line, at anything else.
NumberList read_number_list(std::string_view text);

}  // namespace twistate
