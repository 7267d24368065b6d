// Turns what the kernels counted into the fault records of the log.
#pragma once

#include <vector>

#include "schema/log.hpp"
#include "suites/memtest/tally.hpp"

namespace warpgauge::memtest_suite {

/// `tallies[pattern][region]`.
using Tallies = std::vector<std::vector<Tally>>;

/// The count of each pattern.
Samples wrong_words_of(const Tallies& tallies);

/// At most 32 records, of three kinds and in this order:
/// - `same_memory`: a word held the address of another, so the two are one.
/// - `wrong_word`: 32 bits in full. A word that is wrong in several patterns is listed once.
/// - `wrong_range`: from the first to the last wrong word, where they are too many to list.
std::vector<Fault> faults_of(const Tallies& tallies, std::int64_t tested_bytes);

}  // namespace warpgauge::memtest_suite
