// Random input on the GPU, and checks of output against it. They run on the GPU, as a buffer may
// outsize the host's memory, and compute what they expect from the seed, not from another buffer.
#pragma once

#include <cstdint>

#include "kit/program/handles.cuh"
#include "kit/spec/workload.hpp"

namespace warpgauge {

using Words = DeviceBuffer<std::uint64_t>;

/// Word `i` becomes random_bits(seed, i).
void fill_random(const Words& buffer, std::uint64_t seed);

/// How many of the first `count` words are not what fill_random writes.
std::uint64_t count_not_random(const std::uint64_t* words, std::size_t count, std::uint64_t seed);

/// Throws WrongAnswer, naming the series, unless `wrong_words` is 0.
void require_none_wrong(const Planned& planned, std::uint64_t wrong_words);

template <class Term>
__global__ void sum_terms(std::size_t count, Term term, unsigned long long* total) {
  unsigned long long sum = 0;
  for (std::size_t index = blockIdx.x * blockDim.x + threadIdx.x; index < count;
       index += gridDim.x * blockDim.x) {
    sum += term(index);
  }
  if (sum != 0) atomicAdd(total, sum);
}

/// The sum of `term(index)` over all indices below `count`.
template <class Term>
std::uint64_t sum_over(std::size_t count, Term term) {
  const DeviceBuffer<unsigned long long> total{1};
  total.fill_bytes(0);
  sum_terms<<<4096, 256>>>(count, term, total.get());
  return total.download().front();
}

template <class Expected>
struct Differs {
  const std::uint64_t* words;
  Expected expected;
  __device__ bool operator()(std::size_t index) const { return words[index] != expected(index); }
};

/// How many words differ from `expected(index)`.
template <class Expected>
std::uint64_t count_wrong(const std::uint64_t* words, std::size_t count, Expected expected) {
  return sum_over(count, Differs<Expected>{words, expected});
}

}  // namespace warpgauge
