#include <map>

#include "kit/program/device.hpp"
#include "kit/program/random_words.cuh"
#include "kit/program/session.hpp"
#include "kit/program/timing.cuh"
#include "suites/concurrency/kernels.cuh"

namespace warpgauge {
namespace concurrency_suite {
namespace {

/// A run of words at the same place in each buffer.
struct Slice {
  std::size_t first;
  std::size_t count;
};

class Pipeline {
 public:
  explicit Pipeline(std::size_t words)
      : whole_{0, words}, input_(words), output_(words), data_(words) {
    fill(input_.get());
  }

  Samples time(const Planned& planned) const {
    static const std::map<std::string, Samples (Pipeline::*)(const Planned&) const> variants{
        {"h2d", &Pipeline::time_copy_in},
        {"d2h", &Pipeline::time_copy_out},
        {"kernel", &Pipeline::time_kernel},
        {"serial", &Pipeline::time_serial},
        {"overlapped", &Pipeline::time_overlapped}};
    return (this->*variants.at(planned.name))(planned);
  }

 private:
  void copy_in(Slice slice, cudaStream_t stream) const {
    require_success(cudaMemcpyAsync(data_.get() + slice.first, input_.get() + slice.first,
                                    slice.count * 4, cudaMemcpyHostToDevice, stream),
                    "cudaMemcpyAsync");
  }

  void compute(Slice slice, int operations, cudaStream_t stream) const {
    compute_kernel<<<slice.count / 4 / kThreads, kThreads, 0, stream>>>(
        reinterpret_cast<uint4*>(data_.get() + slice.first), kStep, operations);
  }

  void copy_out(Slice slice, cudaStream_t stream) const {
    require_success(cudaMemcpyAsync(output_.get() + slice.first, data_.get() + slice.first,
                                    slice.count * 4, cudaMemcpyDeviceToHost, stream),
                    "cudaMemcpyAsync");
  }

  void process(Slice slice, int operations, cudaStream_t stream) const {
    copy_in(slice, stream);
    compute(slice, operations, stream);
    copy_out(slice, stream);
  }

  Samples time_copy_in(const Planned& planned) const {
    Samples samples = time_on_gpu(main_, planned.count, [&] { copy_in(whole_, main_); });
    require_right_words(planned, data_.get(), Step{});
    return samples;
  }

  Samples time_copy_out(const Planned& planned) const {
    fill(data_.get());
    Samples samples = time_on_gpu(main_, planned.count, [&] { copy_out(whole_, main_); });
    require_right_words(planned, output_.get(), Step{});
    return samples;
  }

  Samples time_kernel(const Planned& planned) const {
    const auto operations = static_cast<int>(planned.at.at("operations"));
    fill(data_.get());
    std::int64_t launches = 0;
    Samples samples = time_on_gpu(main_, planned.count, [&] {
      compute(whole_, operations, main_);
      ++launches;
    });
    require_right_words(planned, data_.get(), kStep.repeated(launches * operations));
    return samples;
  }

  Samples time_serial(const Planned& planned) const {
    const auto operations = static_cast<int>(planned.at.at("operations"));
    Samples samples =
        time_on_gpu(main_, planned.count, [&] { process(whole_, operations, main_); });
    require_right_words(planned, output_.get(), kStep.repeated(operations));
    return samples;
  }

  /// Gives the slices to the streams in turn. The streams start after the timed stream's first
  /// event, and its second event waits for them all.
  Samples time_overlapped(const Planned& planned) const {
    const auto operations = static_cast<int>(planned.at.at("operations"));
    const std::vector<Stream> streams(planned.at.at("streams"));
    const std::size_t slices = planned.work.at("slices");
    const std::size_t slice_words = whole_.count / slices;
    const Event event{cudaEventDisableTiming};
    Samples samples = time_on_gpu(main_, planned.count, [&] {
      for (const Stream& stream : streams) event.order(main_, stream);
      for (std::size_t slice = 0; slice < slices; ++slice) {
        process({slice * slice_words, slice_words}, operations, streams[slice % streams.size()]);
      }
      for (const Stream& stream : streams) event.order(stream, main_);
    });
    require_right_words(planned, output_.get(), kStep.repeated(operations));
    return samples;
  }

  // The GPU fills and checks the pinned buffers too: the host would take longer than the samples.

  void fill(std::uint32_t* words) const {
    fill_kernel<<<whole_.count / kThreads, kThreads>>>(words);
    finish_gpu_work();
  }

  void require_right_words(const Planned& planned, std::uint32_t* words, Step expected) const {
    require_none_wrong(planned, sum_over(whole_.count, CheckAndOverwrite{words, expected}));
  }

  Slice whole_;
  PinnedBuffer<std::uint32_t> input_, output_;
  DeviceBuffer<std::uint32_t> data_;
  Stream main_;
};

}  // namespace
}  // namespace concurrency_suite

void measure_gpu(Session& session) {
  stay_near_gpu();
  const std::int64_t bytes =
      session.is_trial() ? kMiB : session.workload().front().work.at("buffer_bytes");
  const concurrency_suite::Pipeline pipeline(bytes / 4);
  for (const Planned& planned : session.workload()) {
    const bool is_past_first_point =
        planned.work.contains("eighths") && planned.work.at("eighths") > 1;
    if (session.is_trial() && is_past_first_point) break;
    session.log(planned, pipeline.time(planned));
  }
}

}  // namespace warpgauge
