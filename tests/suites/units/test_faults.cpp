// The host's part of a round, with the references standing in for the GPU.
#include <doctest/doctest.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "suites/units/host/faults.hpp"
#include "suites/units/host/operands.hpp"

using namespace warpgauge;
using namespace warpgauge::units_suite;

namespace {

std::vector<Batch> batches_for(int architecture) {
  return catalogue(
      [=](Source source) {
        return source == Source::hopper && architecture != 90 ? 0 : architecture;
      },
      {.shared_words = 12288, .l2_words = 1U << 18U});
}

/// The first rows of a round, answered as a healthy GPU would where the host knows how.
struct MadeUpRound {
  MadeUpRound(Batch of, std::size_t row_count)
      : batch(std::move(of)), rows(row_count), words(row_count * kLanes * batch.words()) {
    draw_operands(batch.table, 1, rows);
    for (std::size_t operation = 0; operation < batch.spans.size(); ++operation) {
      const Reference reference = batch.operations[operation].reference;
      for (unsigned index = 0; reference != nullptr && index < row_count * kLanes; ++index) {
        const auto known = reference(rows[index / kLanes], index % kLanes).words;
        for (unsigned word = 0; known && word < batch.spans[operation].count; ++word)
          answer(index, batch.spans[operation].first + word) = known->at(word);
      }
    }
  }

  Word& answer(unsigned index, unsigned word) {
    return words.at((index / kLanes * batch.words() + word) * kLanes + index % kLanes);
  }

  [[nodiscard]] std::vector<Tally> disputed() const {
    return disputed_answers(batch, rows, {words.data(), batch.words()});
  }

  Batch batch;
  std::vector<Row> rows;
  std::vector<Word> words;
};

std::pair<Batch, std::size_t> find_operation(std::string_view name) {
  for (const Batch& batch : batches_for(90)) {
    const auto found = std::ranges::find(batch.operations, name, &Operation::name);
    if (found != batch.operations.end()) return {batch, found - batch.operations.begin()};
  }
  throw std::out_of_range{std::string{name}};
}

}  // namespace

TEST_CASE("every architecture has operations of each group that it has, each with its own name") {
  for (const int architecture : {60, 61, 70, 72, 75, 80, 86, 87, 89, 90, 100, 110, 120}) {
    INFO(architecture);
    std::set<Group> groups;
    std::set<std::string_view> names;
    for (const Batch& batch : batches_for(architecture)) {
      groups.insert(batch.group);
      for (const Operation& operation : batch.operations)
        CHECK(names.insert(operation.name).second);
    }
    CHECK(groups.size() == kGroupNames.size() - (architecture < 70 ? 1 : 0));
    CHECK(names.contains("mma_e4m3") == (architecture == 89 || architecture >= 120));
    CHECK(names.contains("wgmma_e4m3") == (architecture == 90));
  }
}

TEST_CASE("operands and references are those that a real H100 agreed with") {
  // A wrong reference would fail every GPU. After a change, run tests/gpu/test_units.py on one, and
  // only then renew this number.
  Wide digest = 0;
  for (const Batch& batch : batches_for(90)) {
    for (const Word word : MadeUpRound{batch, 8}.words) digest = digest * 1'000'003 + word;
  }
  CHECK(digest == 12404575471328858256U);
}

TEST_CASE("the host disputes the lowest and the highest bit of every exact operation") {
  for (const Batch& batch : batches_for(90)) {
    for (const bool highest : {false, true}) {
      MadeUpRound round{batch, 1};
      for (const Tally& tally : round.disputed()) REQUIRE(tally.wrong_results == 0);
      for (unsigned index = 0; index < kLanes; ++index) {
        for (const WordSpan span : batch.spans)
          round.answer(index, span.first + (highest ? span.count - 1 : 0)) ^=
              highest ? 1U << 31U : 1;
      }
      for (std::size_t operation = 0; const Tally& tally : round.disputed()) {
        const Operation& disputed = batch.operations[operation++];
        INFO(disputed.name);
        CHECK((tally.wrong_results > kLanes / 4) == (disputed.reference != nullptr));
      }
    }
  }
}

TEST_CASE("a fault names the operands that the operation takes, and both results") {
  const auto [batch, operation] = find_operation("mad_wide_u32");
  std::vector<Row> rows(2);
  rows[1].low[0][5] = 3;
  rows[1].high[0][5] = 99;
  rows[1].high[1][5] = 0x80000000;
  rows[1].low[2][5] = 4;
  const Tally tally{.first = {.found = 0x800000000000000d,
                              .expected = 0x800000000000000c,
                              .index = kLanes + 5,
                              .seat = {.sm = 17, .scheduler = 2, .lane = 9}},
                    .wrong_results = 6,
                    .lanes_bits = 1U << 9U | 1U << 31U,
                    .reruns_bits = 0b10110};
  const Fault fault = to_fault(fault_of(batch, operation, tally, rows, 77));
  CHECK(fault.at == Params{{"sm", 17}, {"scheduler", 2}, {"lane", 9}});
  CHECK(fault_text(fault) ==
        "wrong result at SM 17, scheduler 2, lane 9 (also lane 31), in the integer unit: "
        "mad_wide_u32 with a = 0x00000003, b = 0x8000000000000000, c = 0x00000004 gave "
        "0x800000000000000d instead of 0x800000000000000c, and was wrong again in 3 of 10 reruns "
        "(seed 77)");
}

TEST_CASE("a fault that only the host saw has no place, and one in a store has an offset") {
  const auto [batch, operation] = find_operation("shared_memory");
  const UnitFault fault = fault_of(batch, operation, {.first = {.index = 0x100}}, {}, 1);
  CHECK(to_fault(fault).at.empty());
  CHECK(
      to_text(fault).starts_with("wrong result in all SMs alike, in the storage unit: "
                                 "shared_memory with offset = 0x00000400"));
}

TEST_CASE("a record that lacks a field is shown as it stands") {
  CHECK(fault_text({"wrong_result:integer:add", {{"sm", 3}}, {}}) ==
        "wrong result:integer:add at SM 3");
}
