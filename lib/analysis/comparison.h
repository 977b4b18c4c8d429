#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/envs/floor_plan.h"

// Statistics over the runs of several methods with the same seeds.
namespace empower {

// A mean with its 95% confidence interval, which is infinite for a single value.
struct Interval {
  // The values' deviation is taken to be at least `least_deviation`.
  static Interval Of(std::span<const double> values, double least_deviation = 0);

  bool Contains(double value) const { return value >= mean - margin && value <= mean + margin; }

  double mean = 0;
  double margin = 0;
};

struct CurvePoint {
  double env_steps = 0;
  double success = 0;
  int64_t episodes = 0;
};

// A metric of one run, with a floor on its standard deviation, as from counting few episodes.
struct Figure {
  double value = 0;
  double deviation = 0;
};

struct RunRecord {
  int64_t seed = 0;
  std::map<int64_t, CurvePoint> curve;  // By update; not empty.
  double seconds = 0;
  Path visits;      // Positions at every few steps of exploration.
  Figure coverage;  // The share of the cells that those are in.

  // Between two evaluations it is interpolated.
  Figure SuccessAt(double env_steps) const;
  Figure FinalSuccess() const;
  // Over the environment steps, so it favours learning early.
  Figure MeanSuccess() const;
  Figure Coverage() const { return coverage; }
  // Those of the first evaluation with at least this success.
  std::optional<double> StepsToReach(double level) const;
};

Figure CoverageOf(const Path& visits, const std::vector<Area>& cells);

using Measure = Figure (RunRecord::*)() const;

struct MethodRecord {
  std::string name;
  std::vector<RunRecord> runs;

  Interval Summarise(Measure measure) const;
  // This method less `other`, seed by seed. Seeds that agree by luck cannot make the interval
  // narrower than their evaluations allow.
  Interval DifferenceFrom(const MethodRecord& other, Measure measure) const;
  // Environment steps and success at each evaluation of the first run.
  std::vector<std::pair<double, Interval>> Curve() const;
  // The median over seeds; nothing if that seed never got there.
  std::optional<double> StepsToReach(double level) const;
  // Those of all runs.
  Path Visits() const;
  // The share of all visits that lie in the areas.
  double ShareOfVisits(const std::vector<Area>& areas) const;
};

}  // namespace empower
