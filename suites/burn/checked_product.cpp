#include "suites/burn/checked_product.hpp"

#include <algorithm>
#include <numeric>

namespace warpgauge::burn_suite {
namespace {

bool any_wrong(const std::vector<Tally>& tallies) {
  return std::ranges::any_of(tallies, [](const Tally& tally) { return tally.wrong_results > 0; });
}

std::size_t patch_count(const gemm::Shape& shape) {
  return static_cast<std::size_t>(shape.rows / kPatchSide) * (shape.columns / kPatchSide);
}

/// Workers with neighbouring numbers share a GPC, so a tile moves on by about a third of them. It
/// still comes to each worker in turn.
std::size_t rotation_step(std::size_t workers) {
  std::size_t step = (workers + 2) / 3;
  while (std::gcd(step, workers) != 1) ++step;
  return step;
}

}  // namespace

gemm::Kernel product_kernel(const ProductType& type) {
  if (type.family == gemm::Family::hopper) return hopper_product(type.element);
  if (type.family == gemm::Family::ada) return fp8_product();
  return portable_product(type.family, type.element);
}

CheckedProduct::CheckedProduct(const Session& session, FaultLog& faults, const ProductType& type,
                               const gemm::Shape& shape, bool is_main)
    : faults_(faults),
      type_(type),
      shape_(shape),
      work_{is_main ? kWrongResult : "wrong_" + std::string{name_of(type.element)} + "_result",
            gemm::sums_of(type.element) == gemm::Element::fp32},
      injected_(choice_of(kInjectOption, session.options())),
      injected_sm_(static_cast<int>(session.device().sm_count / 2)),
      launcher_(product_kernel(type), type.family, shape),
      sm_of_patch_(3 * patch_count(shape)) {
  injection_used_.fill_bytes(0);
  if (!is_main && choice_of(kLoadOption, session.options()) != "types")
    injected_ = kInjectOption.fallback;
}

void CheckedProduct::start(Arena arena, gemm::Values values, std::uint64_t seed) {
  arena_ = std::move(arena);
  arena_.fill(values, seed);
  agree_on_results();
}

int CheckedProduct::run(const Batch& batch, const Pulse& pulse) {
  if (injected_ == "memory" && batch.second_half) {
    flip_a_bit(arena_.a(1));
    injected_ = kInjectOption.fallback;
  }
  first_of_batch_ = products_;
  const auto queue = [&](int products) {
    require_success(cudaMemsetAsync(tallies_.get(), 0, sizeof(Tally) * kMostSms * products),
                    "cudaMemsetAsync");
    for (int product = 0; product < products; ++product) {
      multiply({arena_.results(0), tallies_.get() + std::ptrdiff_t{product} * kMostSms, nullptr,
                shape_.columns, injection(batch.second_half), pulse});
    }
  };
  const int products = sizer_.run(batch.length, queue, pulse.periods != 0);
  const Tallies tallies = download_tallies(products);
  // One wrong word in memory spoils the results of many SMs, none of which is to blame.
  if (faults_.names_a_new_sm(tallies, work_) && repair_memory_of_batch(tallies)) {
    faults_.count_without_blame(tallies);
  } else {
    faults_.blame_sms(tallies, {work_.fault_name, work_.has_fp32_sums, batch.pulse_hz});
  }
  return products;
}

void CheckedProduct::lend_slot(const std::function<void(std::size_t)>& use) {
  const std::size_t slot = slots_lent_++;
  repair(arena_.slot_copies(slot));
  use(slot);
  arena_.restore(slot);
  finish_gpu_work();
}

// Each product reads the next slot, and gives each tile to another SM.
void CheckedProduct::multiply(const CheckedOutput& output) {
  const std::size_t workers = launcher_.workers();
  launcher_.multiply(arena_.a(products_), arena_.b(products_), output, nullptr,
                     static_cast<int>(products_ * rotation_step(workers) % workers));
  ++products_;
}

CheckedProduct::Tallies CheckedProduct::download_tallies(std::size_t products) const {
  Tallies tallies(products * kMostSms);
  finish_gpu_work();
  require_success(cudaMemcpy(tallies.data(), tallies_.get(), tallies.size() * sizeof(Tally),
                             cudaMemcpyDeviceToHost),
                  "cudaMemcpy");
  return tallies;
}

// Three SMs compute each result, and the majority is what all later products must match. So an SM
// that is wrong from the start cannot make its mistake the expected answer. The hardware may happen
// to give a tile to one SM twice; then the vote is held again.
void CheckedProduct::agree_on_results() {
  constexpr int kMostVotes = 6;
  Tallies outvoted;
  for (int vote = 0; vote < kMostVotes; ++vote) {
    tallies_.fill_bytes(0);
    doubtful_.fill_bytes(0);
    first_of_batch_ = products_;
    for (int copy = 0; copy < 3; ++copy) {
      multiply({arena_.results(copy), nullptr, sm_of_patch_.get() + copy * patch_count(shape_),
                shape_.columns, injection(false)});
    }
    vote_on_results(arena_.result_copies(), shape_.columns, sm_of_patch_.get(), tallies_.get(),
                    doubtful_.get());
    Tallies found = download_tallies(1);
    if (any_wrong(found) && repair(arena_.slot_copies(first_of_batch_))) {
      faults_.count_without_blame(found);
      continue;
    }
    if (any_wrong(found)) outvoted = std::move(found);
    if (doubtful_.download().front() == 0) break;
  }
  faults_.blame_sms(outvoted, work_);
}

// Three SMs agreed on the product, so a difference is blamed on the SM that ran the reference. A
// fault that all SMs share shows as well, since the reference ran on all of them.
void CheckedProduct::check_against_reference(gemm::Values values) {
  const gemm::Element sums = gemm::sums_of(type_.element);
  gemm::Shape shape = shape_;
  shape.columns /= static_cast<int>(gemm::bits_of(sums) / 32);
  const DeviceBuffer<gemm::Cell> on_gpu{gemm::cell_count(shape)};
  auto* const reference = reinterpret_cast<float*>(arena_.results(2));
  gemm::compute_reference(arena_.a(first_of_batch_), arena_.b(first_of_batch_), type_.element,
                          shape, reference, on_gpu.get());
  // Whole numbers are as small in INT8 as in any type.
  const gemm::Element like = values == gemm::Values::normal ? type_.element : gemm::Element::fp32;
  gemm::compare_with_reference(arena_.results(0), sums, like, shape, reference, on_gpu.get());
  require_success(cudaMemcpy(reference, arena_.results(0), arena_.result_copies().count * 4,
                             cudaMemcpyDeviceToDevice),
                  "cudaMemcpy");
  Tallies tallies(kMostSms);
  for (const gemm::Cell& cell : on_gpu.download())
    tallies[cell.reference_sm % kMostSms].wrong_results += cell.wrong_results;
  faults_.blame_sms(tallies, work_);
}

// Whether any word was wrong.
bool CheckedProduct::repair(const Copies& copies) {
  wrong_words_.fill_bytes(0);
  repair_by_vote(copies, wrong_words_.get());
  const WrongWords wrong = wrong_words_.download().front();
  faults_.count(static_cast<std::int64_t>(wrong.count));
  for (std::size_t index = 0; index < std::min<std::size_t>(wrong.count, kListedWords); ++index) {
    faults_.blame_word(arena_.offset_bytes_of(wrong.listed[index].address),
                       wrong.listed[index].flipped_bits);
  }
  return wrong.count > 0;
}

// Repairs what the products with wrong results have read.
bool CheckedProduct::repair_memory_of_batch(const Tallies& tallies) {
  std::set<std::size_t> slots;
  for (std::size_t index = 0; index < tallies.size(); ++index) {
    if (tallies[index].wrong_results > 0)
      slots.insert((first_of_batch_ + index / kMostSms) % arena_.slots());
  }
  bool any = repair(arena_.result_copies());
  for (const std::size_t slot : slots) any = repair(arena_.slot_copies(slot)) || any;
  return any;
}

Injection CheckedProduct::injection(bool second_half) const {
  constexpr std::uint32_t kQuietNan = 0x7fc00000;
  if (injected_ == "sm") return {.sm = injected_sm_, .flip_bits = 1U << 4U};
  if (injected_ == "bit" && second_half)
    return {.sm = injected_sm_, .flip_bits = 1, .used = injection_used_.get()};
  if (injected_ == "nan" && second_half)
    return {.sm = injected_sm_, .set_bits = kQuietNan, .used = injection_used_.get()};
  return {};
}

}  // namespace warpgauge::burn_suite
