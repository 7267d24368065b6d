#include "kit/gemm/neighbours.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace warpgauge::gemm {

std::vector<int> number_by_gpc(const std::vector<std::uint32_t>& product,
                               const std::vector<std::uint32_t>& large, int large_blocks) {
  // Each SM points to another of its GPC, and the last of such a chain stands for the GPC.
  std::map<std::uint32_t, std::uint32_t> next;
  const auto gpc_of = [&next](std::uint32_t sm) {
    while (next.contains(sm)) sm = next.at(sm);
    return sm;
  };
  const auto join_clusters = [&](const std::vector<std::uint32_t>& sms, std::size_t blocks) {
    for (std::size_t block = 0; block < sms.size(); ++block) {
      const std::uint32_t one = gpc_of(sms[block]), other = gpc_of(sms[block - block % blocks]);
      if (one != other) next[std::max(one, other)] = std::min(one, other);
    }
  };
  join_clusters(large, large_blocks);
  join_clusters(product, kClusterBlocks);

  std::vector<int> in_order(product.size() / kClusterBlocks), numbers(in_order.size());
  std::iota(in_order.begin(), in_order.end(), 0);
  std::ranges::stable_sort(
      in_order, {}, [&](std::size_t cluster) { return gpc_of(product[cluster * kClusterBlocks]); });
  for (int number = 0; number < std::ssize(in_order); ++number) numbers[in_order[number]] = number;
  return numbers;
}

}  // namespace warpgauge::gemm
