#pragma once

#include <string>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/envs/floor_plan.h"
#include "lib/report/canvas.h"

namespace empower {

// About five round numbers from `low` to `high`.
std::vector<double> Ticks(double low, double high);

// Shows the `data` rectangle, y upwards, in the `frame` of a canvas.
struct Plot {
  Canvas& canvas;
  Box frame;
  Box data;

  Point ToFrame(Point point) const;
  void Fill(Box box, Colour colour) const;
  void Line(const Path& path, Colour colour, double width) const;
  // Line for an agent's positions: it is broken where the agent jumps.
  void Trail(const Path& path, Colour colour, double width) const;

  void Title(const std::string& text, double size = 14) const;
  // Needs 50 points of room on the left and 42 below.
  void Axes(const std::string& x_label, const std::string& y_label) const;
  void Walls(const FloorPlan& plan) const;
  void Markers(const FloorPlan& plan, Colour colour) const;
};

}  // namespace empower
