#pragma once

#include <map>
#include <string>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/envs/floor_plan.h"

namespace empower {

// Values in nats at points of a plane, with the floor plan if there is one.
struct EmpowermentMap {
  FloorPlan plan;
  Path positions;
  std::vector<double> values;
  std::string x_label = "x";
  std::string y_label = "y";

  // For each landmark, the average over its areas of the mean value inside. Areas without points
  // are left out, and so are landmarks without any.
  std::map<std::string, double> LandmarkMeans() const;
};

}  // namespace empower
