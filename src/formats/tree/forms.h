// The forms in which libraries give a generator's state.
#pragma once

#include <optional>
#include <string_view>

#include "formats/findings.h"
#include "formats/tree/value.h"
#include "mt/recurrence.h"

namespace twistate::tree {

// These look at one value, not at what it contains, and give no findings if it is nothing of
// interest. `expected` says that its name suggests a state, so that less of a likeness counts.

// Tuples and dictionaries of NumPy, CPython, R and twistate.
Findings recognise_container(const Value& value, bool expected);

// A list or an array of about a block of random words, of either engine.
Findings recognise_bare_words(const Value& value);

// Whether a dictionary that gave `finding` has used up the entry under `key`.
bool is_field_of(const Finding& finding, std::string_view key);

// A Text, or an Array of one row: PyTorch's bytes, a GPU's, or a whole file inside this one.
Findings recognise_bytes(const Value& value, bool expected, Budget& budget);
Findings recognise_bytes(std::string_view bytes, bool expected);

// Whether the rows of an array with outer axes are worth reading.
bool may_be_stacked_states(const Array& array, bool expected);

// The first 624 of `words`, which are those of `field`.
Block block_of(const std::vector<Value>& words, std::string_view field, double lowest_word = 0);
// The same for MT19937-64, whose words may be strings of digits.
BlockOf<std::uint64_t> wide_block_of(const std::vector<Value>& words, std::string_view field);

// For a value that is no valid state, though it may have been meant as one.
Findings doubt(Finding::Kind kind, const Error& cause, const Value& value);

}  // namespace twistate::tree
