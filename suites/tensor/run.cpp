#include "suites/tensor/measure.hpp"

namespace warpgauge {

void measure_gpu(Session& session) {
  tensor_suite::measure_loops(session);
  tensor_suite::measure_products(session);
}

}  // namespace warpgauge
