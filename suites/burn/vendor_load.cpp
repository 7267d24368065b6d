#include <utility>

#include "kit/gemm/checked_inputs.hpp"
#include "kit/gemm/cublaslt.hpp"
#include "suites/burn/arena.hpp"
#include "suites/burn/fault_log.hpp"
#include "suites/burn/load.hpp"
#include "suites/burn/plan.hpp"

namespace warpgauge::burn_suite {
namespace {

class VendorLoad : public Load {
 public:
  explicit VendorLoad(const Session& session)
      : element_(element_of(family_for(session.device(), session.options()))),
        shape_(session.is_trial() ? gemm::Shape{768, 512, 256}
                                  : vendor_shape(session.device(), session.options())),
        inputs_(element_, shape_),
        product_(library_, element_, shape_),
        output_(new_output()) {
    product_.choose_fastest(inputs_.a(), inputs_.b(), output_.get(), nullptr);
    output_ = new_output();
    multiply(output_);
    inputs_.checked_error_ppb(output_.get(), element_, "cuBLASLt");
  }

  void run(const Batch& batch, Params& seen) override {
    seen[kProducts] += sizer_.run(batch.length, [this](int products) {
      for (int product = 0; product < products; ++product) multiply(output_);
    });
  }

  [[nodiscard]] Params description() const override {
    return {{kLibraryVersion, library_.version()}, {"algorithm", product_.algorithm()}};
  }

  [[nodiscard]] DeviceBuffer<char> new_output() const { return inputs_.new_output(element_); }
  [[nodiscard]] const DeviceBuffer<char>& first_output() const { return output_; }

  void multiply(const DeviceBuffer<char>& output) const {
    product_.multiply(inputs_.a(), inputs_.b(), output.get(), nullptr);
  }

 private:
  gemm::CublasLt library_;
  gemm::Element element_;
  gemm::Shape shape_;
  gemm::CheckedInputs inputs_;
  gemm::VendorProduct product_;
  DeviceBuffer<char> output_;
  BatchSizer sizer_;
};

std::uint32_t* words_of(const DeviceBuffer<char>& output) {
  return reinterpret_cast<std::uint32_t*>(output.get());
}

/// The library promises the same bits every time on one GPU. Two products at a time are compared
/// with the first one of all, which was held against the reference.
class LibraryLoad : public Load {
 public:
  LibraryLoad(const Session& session, FaultLog& faults)
      : vendor_(session),
        faults_(faults),
        is_to_inject_(asks_for(session.options(), "library", "bit")) {}

  void run(const Batch& batch, Params& seen) override {
    wrong_words_.fill_bytes(0);
    const int pairs = sizer_.run(batch.length, [&](int count) {
      for (int pair = 0; pair < count; ++pair) multiply_twice(batch.second_half);
    });
    seen["library_products"] += std::int64_t{2} * pairs;
    const WrongWords wrong = wrong_words_.download().front();
    if (wrong.count == 0) return;
    const auto count = static_cast<std::int64_t>(wrong.count);
    faults_.count(count);
    faults_.record({"wrong_library_result",
                    {},
                    {{kWrongResults, count}, {"flipped_bits", wrong.listed[0].flipped_bits}}});
  }

  [[nodiscard]] Params description() const override { return vendor_.description(); }

 private:
  void multiply_twice(bool second_half) {
    vendor_.multiply(second_);
    vendor_.multiply(third_);
    if (second_half && std::exchange(is_to_inject_, false)) flip_a_bit(words_of(third_));
    repair_by_vote({{words_of(vendor_.first_output()), words_of(second_), words_of(third_)},
                    second_.bytes() / 4},
                   wrong_words_.get());
  }

  VendorLoad vendor_;
  FaultLog& faults_;
  bool is_to_inject_;
  DeviceBuffer<char> second_ = vendor_.new_output(), third_ = vendor_.new_output();
  DeviceBuffer<WrongWords> wrong_words_{1};
  BatchSizer sizer_;
};

}  // namespace

std::unique_ptr<Load> library_load(const Session& session, FaultLog& faults) {
  return std::make_unique<LibraryLoad>(session, faults);
}

std::unique_ptr<Load> vendor_load(const Session& session) {
  return std::make_unique<VendorLoad>(session);
}

}  // namespace warpgauge::burn_suite
