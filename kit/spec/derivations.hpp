// The pieces that most metrics are derived from.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kit/spec/spec.hpp"

namespace warpgauge {

/// Turns one sample of a series into the metric's unit.
using Conversion = std::function<double(const Series&, double sample)>;

/// Billions of `work[key]` a second: GB/s from bytes.
Conversion giga_per_second(std::string key);
/// Microseconds for each of `work[key]`.
Conversion microseconds_per(std::string key);
/// The sample times a constant: 1e-3 for microseconds, 1 for cycles.
Conversion scaled_by(double factor);

/// Which point of a sweep is its value.
enum class Pick { highest, lowest, first, last };

double median_of(const Series& series);

/// The series' median sample, converted, with the spread of its samples.
Point point_of(const Series& series, const Conversion& convert);

Distribution distribution_of(const Series& series, const Conversion& convert);

/// A metric with these points, whose value and spread are those of the picked one.
Metric metric_of(std::vector<Point> points, Pick pick);

/// From the one series of this name.
Derivation single(std::string name, Conversion convert);

/// With a point for each series of this name.
Derivation sweep(std::string name, Conversion convert, Pick pick);

}  // namespace warpgauge
