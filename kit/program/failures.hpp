// How a suite's program says why it stops. Any other exception is logged as the failure `other`.
#pragma once

#include "support/error.hpp"

namespace warpgauge {

/// This machine cannot run the suite. It is logged as skipped, with this message as the reason.
class Unsupported : public Error {
 public:
  using Error::Error;
};

/// The GPU's output differs from the reference.
class WrongAnswer : public Error {
 public:
  using Error::Error;
};

/// CUDA reported a fault of the hardware.
class HardwareError : public Error {
 public:
  using Error::Error;
};

}  // namespace warpgauge
