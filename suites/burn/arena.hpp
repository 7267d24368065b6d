#pragma once

#include "kit/program/handles.cuh"
#include "kit/program/session.hpp"
#include "suites/burn/kernels.hpp"

namespace warpgauge::burn_suite {

/// The burn's memory, which is most of what the GPU has free: three copies of the expected results,
/// and then as many slots as fit. Each slot holds the same A and B, so that products which walk
/// through the slots read all of this memory and still have one right answer.
class Arena {
 public:
  /// Fills the slots. Throws Unsupported if there is no room for three.
  Arena(const Session& session, gemm::Element element, const gemm::Shape& shape);

  [[nodiscard]] std::size_t bytes() const { return result_words_ * 12 + slots_ * slot_words_ * 4; }
  [[nodiscard]] std::size_t slots() const { return slots_; }
  [[nodiscard]] std::uint32_t* a(std::size_t slot) const;
  [[nodiscard]] std::uint32_t* b(std::size_t slot) const { return a(slot) + a_words_; }
  [[nodiscard]] float* results(int copy) const;

  [[nodiscard]] Copies result_copies() const;
  /// This slot and the two after it.
  [[nodiscard]] Copies slot_copies(std::size_t slot) const;

  [[nodiscard]] std::int64_t offset_bytes_of(const std::uint32_t* word) const {
    return (word - words_.get()) * 4;
  }

 private:
  void allocate(std::size_t most_slots);

  std::size_t result_words_, a_words_, slot_words_;
  std::size_t slots_ = 0;
  Owner<std::uint32_t*, cudaFree> words_;
};

}  // namespace warpgauge::burn_suite
