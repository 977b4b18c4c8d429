#pragma once

#include <string>
#include <vector>

#include "lib/base/geometry.h"
#include "lib/envs/floor_plan.h"
#include "lib/report/canvas.h"

namespace empower {

// Room for a plot's axes and title.
inline constexpr Point kMargin{.x = 54, .y = 44};

// The viridis colour scale (van der Walt and Smith, CC0) at a fraction from 0 to 1.
Colour Viridis(double fraction);

Box FrameAt(Point corner, double width, double height);
// A frame with the floor's proportions.
Box FloorFrame(const FloorPlan& plan, Point corner, double height);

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
  // Line for an agent's positions: it is broken where the agent jumps by over `longest_step` of the
  // frame's width.
  static constexpr double kLongestStep = 0.05;
  void Trail(const Path& path, Colour colour, double width,
             double longest_step = kLongestStep) const;

  void Title(const std::string& text, double size = 14) const;
  // Needs 50 points of room on the left and 42 below.
  void Axes(const std::string& x_label, const std::string& y_label) const;
  // Its walls, and its markers in this colour.
  void Floor(const FloorPlan& plan, Colour colour) const;
};

}  // namespace empower
