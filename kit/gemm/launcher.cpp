#include "kit/gemm/launcher.hpp"

#include <cuda.h>

#include <array>
#include <string>

#include "kit/gemm/neighbours.hpp"
#include "kit/program/failures.hpp"
#include "kit/program/map_encoder.hpp"

namespace warpgauge::gemm {
namespace {

/// Tells the copy engine of a matrix of 16-bit values, and how many rows to copy at once.
CopyMaps::Map copy_map(const void* matrix, int rows, int columns, int box_rows) {
  static const auto encode = find_map_encoder();
  static_assert(sizeof(CopyMaps::Map) == sizeof(CUtensorMap));
  const std::array sizes{static_cast<cuuint64_t>(columns), static_cast<cuuint64_t>(rows)};
  const cuuint64_t row_bytes = 2 * sizes[0];
  const std::array<cuuint32_t, 2> box{kHopperRowBytes / 2, static_cast<cuuint32_t>(box_rows)};
  const std::array<cuuint32_t, 2> strides{1, 1};
  CopyMaps::Map map{};
  const CUresult status =
      encode(reinterpret_cast<CUtensorMap*>(&map), CU_TENSOR_MAP_DATA_TYPE_UINT16, 2,
             const_cast<void*>(matrix), sizes.data(), &row_bytes, box.data(), strides.data(),
             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
             CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  if (status != CUDA_SUCCESS)
    throw Error{"cuTensorMapEncodeTiled failed with error " + std::to_string(status)};
  return map;
}

TileOrder order_for(const Kernel& kernel, Family family, const Shape& shape) {
  allow_shared_memory(kernel);
  // A slice of a GPU may have SMs that cannot be paired into a cluster.
  return order_tiles(shape, kernel.tiling,
                     family == Family::hopper
                         ? std::max(clusters_at_once(kernel, kClusterBlocks), 1)
                         : device_attribute(cudaDevAttrMultiProcessorCount));
}

std::vector<int> worker_numbers(const Kernel& kernel, int workers) {
  // Neither 16 nor 18 SMs are a multiple of this size, so its clusters overlap from wave to wave.
  constexpr int kLargeBlocks = 5, kLargeClusters = 256;
  finish_gpu_work();
  return number_by_gpc(sms_of_launch(kernel, kClusterBlocks, workers),
                       sms_of_launch(kernel, kLargeBlocks, kLargeClusters), kLargeBlocks);
}

template <class Item>
DeviceBuffer<Item> uploaded(const std::vector<Item>& items) {
  DeviceBuffer<Item> buffer{items.size()};
  buffer.upload(items);
  return buffer;
}

}  // namespace

int architecture_of(const Kernel& kernel) {
  cudaFuncAttributes attributes{};
  require_success(cudaFuncGetAttributes(&attributes, kernel.entry), "loading a kernel");
  return attributes.ptxVersion;
}

void allow_shared_memory(const Kernel& kernel) {
  require_success(cudaFuncSetAttribute(kernel.entry, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                       kernel.shared_bytes),
                  "cudaFuncSetAttribute");
}

void launch(const Kernel& kernel, int blocks, void** arguments, cudaStream_t stream) {
  require_success(cudaLaunchKernel(kernel.entry, blocks, kernel.threads, arguments,
                                   kernel.shared_bytes, stream),
                  "a kernel launch");
}

cudaLaunchConfig_t cluster_launch(const Kernel& kernel, int cluster_blocks, int clusters,
                                  cudaLaunchAttribute& attribute) {
  attribute.id = cudaLaunchAttributeClusterDimension;
  attribute.val.clusterDim = {static_cast<unsigned>(cluster_blocks), 1, 1};
  return {.gridDim = cluster_blocks * clusters,
          .blockDim = kernel.threads,
          .dynamicSmemBytes = static_cast<std::size_t>(kernel.shared_bytes),
          .attrs = &attribute,
          .numAttrs = 1};
}

int clusters_at_once(const Kernel& kernel, int cluster_blocks) {
  cudaLaunchAttribute cluster{};
  const cudaLaunchConfig_t config = cluster_launch(kernel, cluster_blocks, 1, cluster);
  int clusters = 0;
  const cudaError_t status = cudaOccupancyMaxActiveClusters(&clusters, kernel.entry, &config);
  if (status != cudaSuccess && cluster_blocks > kClusterBlocks) {
    cudaGetLastError();  // It is an answer here, and no failure of the next launch.
    return 0;
  }
  require_success(status, "cudaOccupancyMaxActiveClusters");
  return clusters;
}

Launcher::Launcher(const Kernel& kernel, Family family, const Shape& shape)
    : kernel_(kernel),
      family_(family),
      shape_(shape),
      order_(order_for(kernel, family, shape)),
      tiles_(uploaded(order_.tiles)) {
  if (family == Family::hopper) worker_numbers_ = uploaded(worker_numbers(kernel, workers()));
}

void Launcher::enqueue(Product product, void* output, void* rounded, cudaStream_t stream) const {
  CopyMaps maps{};
  if (family_ == Family::hopper) {
    product.workers = worker_numbers_.value().get();
    // The copies move bytes, so every type passes for 16-bit values.
    const int depth = product.row_bytes / 2;
    maps.a = copy_map(product.a, shape_.rows, depth, kernel_.tiling.tall_rows / kClusterBlocks);
    maps.short_a =
        copy_map(product.a, shape_.rows, depth, kernel_.tiling.short_rows / kClusterBlocks);
    maps.b = copy_map(product.b, shape_.columns, depth, kTileColumns / kClusterBlocks);
    maps.narrow_b =
        copy_map(product.b, shape_.columns, depth, kNarrowColumns - kTileColumns / kClusterBlocks);
    if (rounded != nullptr)
      maps.c = copy_map(rounded, shape_.rows, shape_.columns, kHopperStoreRows);
  }
  std::array<void*, 3> arguments{&product, output, &maps};
  launch(kernel_, blocks(), arguments.data(), stream);
}

}  // namespace warpgauge::gemm
