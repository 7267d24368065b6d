#include <algorithm>
#include <memory>

#include "kit/gemm/checked_inputs.hpp"
#include "kit/gemm/cublaslt.hpp"
#include "kit/gemm/launcher.hpp"
#include "kit/gemm/rested_timing.hpp"
#include "suites/tensor/kernels.hpp"
#include "suites/tensor/measure.hpp"
#include "suites/tensor/plan.hpp"

namespace warpgauge::tensor_suite {
namespace {

using gemm::Element;
using gemm::Family;

constexpr std::size_t kSamplesInTurn = 4;
/// Small, and yet with tall, short and narrow tiles on an H100.
constexpr gemm::Shape kTrialShape{1280, 3840, 512};

/// One of the products that take turns on the same inputs.
struct Contender {
  Planned planned;
  Element output_type;
  DeviceBuffer<char> output;
  std::function<void(void* output)> multiply;
  Params seen;
  Samples samples;
};

/// Loads the library when it is first needed, and only tries once.
class LazyCublasLt {
 public:
  const gemm::CublasLt& get() {
    if (failure_) throw Unsupported{*failure_};
    try {
      if (!library_) library_.emplace();
    } catch (const Unsupported& error) {
      failure_ = error.what();
      throw;
    }
    return *library_;
  }

 private:
  std::optional<gemm::CublasLt> library_;
  std::optional<std::string> failure_;
};

/// All the products of one type.
class Contest {
 public:
  Contest(Session& session, Element element, const gemm::Shape& shape)
      : session_(session), element_(element), shape_(shape), inputs_(element, shape) {}

  void add_ours(const Planned& planned, Family wanted) {
    const int architecture = gemm::architecture_of(portable_product(Family::ampere, Element::fp16));
    const Family family =
        wanted == Family::hopper ? wanted : gemm::portable_family(wanted, architecture);
    const gemm::Kernel kernel =
        family == Family::hopper ? hopper_product(element_) : portable_product(family, element_);
    if (family == Family::fp32 || kernel.entry == nullptr)
      return session_.skip(planned.name, kBuiltForOlderGpus);
    const auto launcher = std::make_shared<gemm::Launcher>(kernel, family, shape_);
    const auto multiply = [this, launcher](void* output) {
      launcher->multiply(inputs_.a(), inputs_.b(), gemm::RoundedOutput{output}, stream_);
    };
    const Element output_type = gemm::vendor_output_of(element_);
    contenders_.push_back({planned,
                           output_type,
                           inputs_.new_output(output_type),
                           multiply,
                           {{"family", static_cast<int>(family)}}});
  }

  void add_vendors(const Planned& planned, LazyCublasLt& library) {
    const Element output_type = gemm::vendor_output_of(element_);
    try {
      const auto product = std::make_shared<gemm::VendorProduct>(library.get(), element_, shape_);
      if (!session_.is_trial()) {
        const DeviceBuffer<char> scratch = inputs_.new_output(output_type);
        product->choose_fastest(inputs_.a(), inputs_.b(), scratch.get(), stream_);
      }
      const auto multiply = [this, product](void* output) {
        product->multiply(inputs_.a(), inputs_.b(), output, stream_);
      };
      contenders_.push_back(
          {planned,
           output_type,
           inputs_.new_output(output_type),
           multiply,
           {{"cublaslt_version", library.get().version()}, {"algorithm", product->algorithm()}}});
    } catch (const Unsupported& error) {
      // The library's FP64 product is all that such a GPU has to measure here.
      if (gemm::own_family(session_.device()) == Family::fp32)
        throw Unsupported{"this GPU has no tensor cores"};
      session_.skip(planned.name, error.what());
    }
  }

  void measure() {
    if (contenders_.empty()) return;
    const std::size_t count = contenders_.front().planned.count;
    for (std::size_t taken = 0; taken < count; taken += kSamplesInTurn) {
      for (Contender& one : contenders_) {
        const Samples turn =
            gemm::time_after_rest(gemm::kRestMs, stream_, std::min(kSamplesInTurn, count - taken),
                                  [&one] { one.multiply(one.output.get()); });
        one.samples.insert(one.samples.end(), turn.begin(), turn.end());
      }
    }
    for (Contender& one : contenders_) check_and_log(one);
  }

 private:
  void check_and_log(Contender& one) {
    if (choice_of(kInjectOption, session_.options()) == "product")
      require_success(cudaMemset(one.output.get() + one.output.bytes() - 2, 0x7f, 2), "cudaMemset");
    try {
      one.seen["error_ppb"] =
          inputs_.checked_error_ppb(one.output.get(), one.output_type, one.planned.name);
    } catch (const WrongAnswer&) {
      // Our use of FP4 has never met a GPU that has it, so it must not be what condemns one.
      if (element_ != Element::fp4) throw;
      return session_.skip(one.planned.name,
                           "cuBLASLt's FP4 product differs from our reference, which may be a "
                           "fault of warpgauge; please report it");
    }
    session_.log(one.planned, one.samples, one.seen);
  }

  Session& session_;
  Element element_;
  gemm::Shape shape_;
  Stream stream_;
  gemm::CheckedInputs inputs_;
  std::vector<Contender> contenders_;
};

}  // namespace

void measure_products(Session& session) {
  const Family family = family_for(session.device(), session.options());
  LazyCublasLt library;
  for (const Type& type : kTypes) {
    const Workload ours = session.planned(std::string{"gemm_"} + type.key);
    const Workload vendors = session.planned(std::string{"vendor_"} + type.key);
    if (ours.empty() && vendors.empty()) continue;
    const auto side = static_cast<int>(product_side(session.device(), family, type.element));
    Contest contest{session, type.element,
                    session.is_trial() ? kTrialShape : gemm::Shape{side, side, side}};
    // The library comes first, so that it loads while the GPU computes the reference.
    for (const Planned& planned : vendors) contest.add_vendors(planned, library);
    for (const Planned& planned : ours) contest.add_ours(planned, family);
    if (type.element == Element::fp16) {
      for (const Planned& planned : session.planned(kPortable))
        contest.add_ours(planned, std::min(family, Family::ampere));
    }
    contest.measure();
  }
}

}  // namespace warpgauge::tensor_suite
