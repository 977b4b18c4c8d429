#include "lib/report/plot.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace empower {
namespace {

std::string Label(double value) {
  return std::abs(value) >= 10'000 && std::fmod(value, 1000) == 0
             ? absl::StrFormat("%gk", value / 1000)
             : absl::StrFormat("%g", value);
}

}  // namespace

Colour Viridis(double fraction) {
  constexpr std::array kStops = {0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
  const double place = std::clamp(fraction, 0.0, 1.0) * (kStops.size() - 1);
  const size_t stop = std::min(static_cast<size_t>(place), kStops.size() - 2);
  const Colour low = Colour::FromHex(kStops[stop]);
  const Colour high = Colour::FromHex(kStops[stop + 1]);
  const double t = place - static_cast<double>(stop);
  return {.red = std::lerp(low.red, high.red, t),
          .green = std::lerp(low.green, high.green, t),
          .blue = std::lerp(low.blue, high.blue, t)};
}

Box FrameAt(Point corner, double width, double height) {
  return {.low = corner, .high = {.x = corner.x + width, .y = corner.y + height}};
}

Box FloorFrame(const FloorPlan& plan, Point corner, double height) {
  return FrameAt(corner, height * plan.bounds.width() / plan.bounds.height(), height);
}

std::vector<double> Ticks(double low, double high) {
  const double rough = (high - low) / 7;
  double step = std::pow(10, std::floor(std::log10(rough)));
  for (const double factor : {2.0, 2.5, 2.0}) {  // Through 1, 2, 5 and 10.
    if (step < rough) step *= factor;
  }
  std::vector<double> ticks;
  const double first = std::ceil(low / step);
  for (int i = 0; i < 10 && (first + i) * step <= high + (1e-9 * step); ++i) {
    ticks.push_back((first + i) * step);
  }
  return ticks;
}

Point Plot::ToFrame(Point point) const {
  return {.x = frame.low.x + ((point.x - data.low.x) / data.width() * frame.width()),
          .y = frame.high.y - ((point.y - data.low.y) / data.height() * frame.height())};
}

void Plot::Fill(Box box, Colour colour) const {
  canvas.Fill({.low = ToFrame(box.low), .high = ToFrame(box.high)}, colour);
}

void Plot::Line(const Path& path, Colour colour, double width) const {
  Path points(path.size());
  std::ranges::transform(path, points.begin(), [&](Point point) { return ToFrame(point); });
  canvas.Line(points, colour, width);
}

void Plot::Trail(const Path& path, Colour colour, double width, double longest_step) const {
  const auto joined = [&](Point a, Point b) {
    return Length(ToFrame(a) - ToFrame(b)) <= longest_step * frame.width();
  };
  for (const auto part : std::views::chunk_by(path, joined))
    Line({std::from_range, part}, colour, width);
}

void Plot::Title(const std::string& text, double size) const {
  canvas.Text({.x = frame.centre().x, .y = frame.low.y - size}, text, 0.5, size);
}

void Plot::Axes(const std::string& x_label, const std::string& y_label) const {
  const Point corner = ToFrame(data.low);
  canvas.Line({frame.low, corner, frame.high}, kInk, 1);
  for (const double x : Ticks(data.low.x, data.high.x)) {
    const Point at = ToFrame({.x = x, .y = data.low.y});
    canvas.Line({at, {.x = at.x, .y = at.y + 4}}, kInk, 1);
    canvas.Text({.x = at.x, .y = at.y + 13}, Label(x), 0.5, 11);
  }
  for (const double y : Ticks(data.low.y, data.high.y)) {
    const Point at = ToFrame({.x = data.low.x, .y = y});
    canvas.Line({at, {.x = at.x - 4, .y = at.y}}, kInk, 1);
    canvas.Text({.x = at.x - 7, .y = at.y}, Label(y), 1, 11);
  }
  canvas.Text({.x = frame.centre().x, .y = frame.high.y + 30}, x_label, 0.5);
  canvas.Text({.x = frame.low.x - 44, .y = frame.low.y - 13}, y_label, 0);
}

void Plot::Floor(const FloorPlan& plan, Colour colour) const {
  for (const Box wall : plan.walls) Fill(wall, Colour::FromHex(0xc4c9d1));
  for (const Area& marker : plan.markers) {
    const Point centre = ToFrame(marker.box.centre());
    const double radius = ToFrame(marker.box.high).x - centre.x;
    canvas.Ring(centre, radius, colour);
    if (radius > 8) canvas.Text(centre, marker.name, 0.5, 11, colour);
  }
}

}  // namespace empower
