#pragma once

#include <optional>

#include "kit/gemm/family.hpp"
#include "kit/gemm/product.hpp"
#include "kit/gemm/tile_order.hpp"
#include "kit/program/handles.cuh"

namespace warpgauge::gemm {

/// The architecture whose code the current GPU runs for this kernel: 80 if it was compiled for
/// sm_80, or by the driver from that architecture's PTX.
int architecture_of(const Kernel& kernel);

/// Lets the kernel have its shared memory. Call it once before `launch`.
void allow_shared_memory(const Kernel& kernel);

void launch(const Kernel& kernel, int blocks, void** arguments, cudaStream_t stream);

/// Describes a launch in clusters. The result points to `attribute`.
cudaLaunchConfig_t cluster_launch(const Kernel& kernel, int cluster_blocks, int clusters,
                                  cudaLaunchAttribute& attribute);

/// 0 if the GPU, or the slice of it, has no room for a cluster of this size. For a larger one than
/// the products need, any refusal counts as that.
int clusters_at_once(const Kernel& kernel, int cluster_blocks);

/// Launches one of Hopper's kernels or a portable one for products of one shape.
class Launcher {
 public:
  /// `family` says which of the two kinds the kernel is.
  Launcher(const Kernel& kernel, Family family, const Shape& shape);

  /// Queues the product. `output` must be of the type that the kernel was made for.
  template <class Output>
  void multiply(const void* a, const void* b, Output output, cudaStream_t stream,
                int rotation = 0) const {
    void* rounded = nullptr;
    if constexpr (std::is_same_v<Output, RoundedOutput>) rounded = output.c;
    enqueue({a, b, shape_, row_bytes(), tiles_.get(), static_cast<int>(tiles_.size()), nullptr,
             rotation},
            &output, rounded, stream);
  }

  [[nodiscard]] int workers() const { return order_.workers; }
  [[nodiscard]] int blocks() const {
    return family_ == Family::hopper ? workers() * kClusterBlocks : workers();
  }

 private:
  [[nodiscard]] int row_bytes() const {
    return shape_.depth * static_cast<int>(bits_of(kernel_.element) / 8);
  }
  void enqueue(Product product, void* output, void* rounded, cudaStream_t stream) const;

  Kernel kernel_;
  Family family_;
  Shape shape_;
  TileOrder order_;
  DeviceBuffer<Tile> tiles_;
  std::optional<DeviceBuffer<int>> worker_numbers_;
};

}  // namespace warpgauge::gemm
