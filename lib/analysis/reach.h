#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lib/analysis/empowerment_map.h"
#include "lib/base/matrix.h"
#include "lib/envs/world.h"

// Ê by where the agent is in relation to its object. `values` has one for each row of `states`.
namespace empower {

struct Band {
  std::string name;  // Such as "1 to 2 m".
  int64_t states = 0;
  double mean = 0;
};

// From the nearest band outwards, without those that have no state.
std::vector<Band> MeansByDistance(const Handling& handling, const Matrix& states,
                                  const std::vector<float>& values);

// With the object at the origin, out to the last band's edge. In three dimensions it is a view from
// the side: height against distance along the floor.
EmpowermentMap MapAroundObject(const Handling& handling, const Matrix& states,
                               const std::vector<float>& values);

}  // namespace empower
