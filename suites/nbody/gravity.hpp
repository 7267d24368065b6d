// One pair of bodies, for the GPU variants and the scalar ones on the CPU.
#pragma once

#include <cmath>

#include "kit/program/random.hpp"
#include "suites/nbody/bodies.hpp"

namespace warpgauge::nbody_suite {

struct Vector {
  float x = 0, y = 0, z = 0;

  WARPGAUGE_ANYWHERE void add(Vector direction, float scale) {
    x += direction.x * scale;
    y += direction.y * scale;
    z += direction.z * scale;
  }
};

WARPGAUGE_ANYWHERE inline Vector offset_of(Body source, Body target) {
  return {source.x - target.x, source.y - target.y, source.z - target.z};
}

/// One over the softened length, cubed.
WARPGAUGE_ANYWHERE inline float inverse_cube(Vector offset) {
  const float squared =
      kSofteningSquared + offset.x * offset.x + offset.y * offset.y + offset.z * offset.z;
#ifdef __CUDA_ARCH__
  // rsqrtf() spends three more instructions on denormals, which softening rules out.
  float inverse;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(squared));
  return inverse * inverse * inverse;
#else
  return 1 / (squared * std::sqrt(squared));
#endif
}

/// Adds the source's pull to the target's acceleration: 13 instructions on a GPU.
WARPGAUGE_ANYWHERE inline void pull(Body source, Body target, Vector& of_target) {
  const Vector offset = offset_of(source, target);
  of_target.add(offset, source.mass * inverse_cube(offset));
}

/// Adds the reaction too: 17 instructions for two interactions.
WARPGAUGE_ANYWHERE inline void pull_both(Body source, Body target, Vector& of_source,
                                         Vector& of_target) {
  const Vector offset = offset_of(source, target);
  const float scale = inverse_cube(offset);
  of_target.add(offset, source.mass * scale);
  of_source.add(offset, -target.mass * scale);
}

}  // namespace warpgauge::nbody_suite
