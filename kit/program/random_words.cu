#include "kit/program/failures.hpp"
#include "kit/program/random.hpp"
#include "kit/program/random_words.cuh"

namespace warpgauge {
namespace {

struct RandomWord {
  std::uint64_t seed;
  __device__ std::uint64_t operator()(std::size_t index) const { return random_bits(seed, index); }
};

__global__ void fill(std::uint64_t* words, std::size_t count, RandomWord word) {
  const std::size_t index = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (index < count) words[index] = word(index);
}

}  // namespace

void fill_random(const Words& buffer, std::uint64_t seed) {
  constexpr unsigned kThreads = 512;
  finish_gpu_work();
  fill<<<(buffer.size() + kThreads - 1) / kThreads, kThreads>>>(buffer.get(), buffer.size(),
                                                                RandomWord{seed});
  finish_gpu_work();
}

std::uint64_t count_not_random(const std::uint64_t* words, std::size_t count, std::uint64_t seed) {
  return count_wrong(words, count, RandomWord{seed});
}

void require_none_wrong(const Planned& planned, std::uint64_t wrong_words) {
  if (wrong_words == 0) return;
  throw WrongAnswer{label_of(planned.name, planned.at) + " left " + std::to_string(wrong_words) +
                    " words wrong"};
}

}  // namespace warpgauge
