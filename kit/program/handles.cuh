// Move-only owners of CUDA's resources. Their destructors never throw.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "kit/program/cuda_errors.cuh"

namespace warpgauge {

template <auto release>
struct Releaser {
  template <class T>
  void operator()(T* handle) const noexcept {
    release(handle);
  }
};

/// Owns any handle that is a pointer: `Owner<cudaGraph_t, cudaGraphDestroy>`.
template <class Handle, auto release>
using Owner = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

/// A stream that does not wait for the default stream.
class Stream {
 public:
  explicit Stream(int priority = 0) {
    cudaStream_t stream = nullptr;
    require_success(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority),
                    "cudaStreamCreateWithPriority");
    stream_.reset(stream);
  }

  operator cudaStream_t() const { return stream_.get(); }
  void wait() const { require_success(cudaStreamSynchronize(*this), "cudaStreamSynchronize"); }

 private:
  Owner<cudaStream_t, cudaStreamDestroy> stream_;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDefault) {
    cudaEvent_t event = nullptr;
    require_success(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
    event_.reset(event);
  }

  operator cudaEvent_t() const { return event_.get(); }
  void record(cudaStream_t stream) const {
    require_success(cudaEventRecord(*this, stream), "cudaEventRecord");
  }

  /// Makes what is queued on `later` from now on wait for what `earlier` holds now.
  void order(cudaStream_t earlier, cudaStream_t later) const {
    record(earlier);
    require_success(cudaStreamWaitEvent(later, *this), "cudaStreamWaitEvent");
  }

 private:
  Owner<cudaEvent_t, cudaEventDestroy> event_;
};

enum class Memory { device, pinned, managed };

/// `count` uninitialised elements. Its members wait for all work on the GPU before and after, so
/// they need no stream, and have no place in timed code.
template <class T, Memory kMemory>
class Buffer {
 public:
  explicit Buffer(std::size_t count) : count_(count) {
    void* data = nullptr;
    if (kMemory == Memory::device) require_success(cudaMalloc(&data, bytes()), "cudaMalloc");
    if (kMemory == Memory::pinned) require_pinned(cudaMallocHost(&data, bytes()), bytes());
    if (kMemory == Memory::managed)
      require_success(cudaMallocManaged(&data, bytes()), "cudaMallocManaged");
    data_.reset(static_cast<T*>(data));
  }

  [[nodiscard]] T* get() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return count_; }
  [[nodiscard]] std::size_t bytes() const { return count_ * sizeof(T); }

  void fill_bytes(int value) const {
    finish_gpu_work();
    require_success(cudaMemset(get(), value, bytes()), "cudaMemset");
    finish_gpu_work();
  }

  void upload(std::span<const T> values) const { copy(get(), values.data(), values.size_bytes()); }

  [[nodiscard]] std::vector<T> download() const {
    std::vector<T> values(count_);
    copy(values.data(), get(), bytes());
    return values;
  }

 private:
  static void release(void* data) {
    kMemory == Memory::pinned ? cudaFreeHost(data) : cudaFree(data);
  }

  static void copy(void* to, const void* from, std::size_t bytes) {
    finish_gpu_work();
    require_success(cudaMemcpy(to, from, bytes, cudaMemcpyDefault), "cudaMemcpy");
    finish_gpu_work();
  }

  std::size_t count_;
  Owner<T*, release> data_;
};

template <class T>
using DeviceBuffer = Buffer<T, Memory::device>;
template <class T>
using PinnedBuffer = Buffer<T, Memory::pinned>;
template <class T>
using ManagedBuffer = Buffer<T, Memory::managed>;

}  // namespace warpgauge
