// slow-host MS: times three kernels of 100 µs, each of which takes the host MS milliseconds to
// queue, and prints their nanoseconds.
#include <chrono>
#include <iostream>
#include <thread>

#include "kit/program/handles.cuh"
#include "kit/program/program.hpp"
#include "kit/program/timing.cuh"

int main(int argc, char** argv) {
  using namespace warpgauge;
  return run_program([&] {
    const std::chrono::milliseconds delay{argc == 2 ? std::stoi(argv[1]) : 0};
    const Stream stream;
    const auto enqueue = [&] {
      std::this_thread::sleep_for(delay);
      hold_stream(stream, 100'000);
    };
    for (const std::int64_t ns : time_on_gpu(stream, 3, enqueue)) std::cout << ns << '\n';
  });
}
