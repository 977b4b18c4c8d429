#include "lib/report/comparison_pictures.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "lib/report/plot.h"

namespace empower {
namespace {

// Okabe and Ito's colours, which the colour-blind can tell apart.
Colour ColourOf(size_t method, double opacity = 1) {
  constexpr std::array kColours = {0x000000, 0x0072b2, 0xd55e00, 0x009e73,
                                   0xcc79a7, 0xe69f00, 0x56b4e9};
  return Colour::FromHex(kColours[method % kColours.size()], opacity);
}

void DrawBand(const Plot& plot, const MethodRecord& method, Colour colour) {
  Path outline;
  for (const auto& [steps, success] : method.Curve()) {
    outline.insert(outline.begin(),
                   plot.ToFrame({.x = steps, .y = std::max(success.mean - success.margin, 0.0)}));
    outline.push_back(
        plot.ToFrame({.x = steps, .y = std::min(success.mean + success.margin, 1.0)}));
  }
  if (method.runs.size() > 1) plot.canvas.FillPolygon(outline, colour);
}

// From 1/100 to 100 times the share that an even spread over the plot would give.
void DrawDensity(const Plot& plot, const MethodRecord& method) {
  const double side = plot.data.height() / 36;
  std::map<std::pair<double, double>, double> counts;
  double total = 0;
  for (const RunRecord& run : method.runs) {
    for (const Point point : run.visits) {
      const Point offset = point - plot.data.low;
      if (plot.data.Contains(point))
        ++counts[{std::floor(offset.x / side), std::floor(offset.y / side)}];
      ++total;
    }
  }
  const double even = total * side * side / (plot.data.width() * plot.data.height());
  for (const auto& [index, count] : counts) {
    const Point corner{.x = plot.data.low.x + (index.first * side),
                       .y = plot.data.low.y + (index.second * side)};
    plot.Fill(FrameAt(corner, side, side), Viridis(0.5 + (std::log10(count / even) / 4)));
  }
}

}  // namespace

std::string DrawCurves(const std::vector<MethodRecord>& methods) {
  constexpr double kLegendPitch = 18;
  const Box frame = FrameAt(kMargin, 540, 280);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y +
                                       (kLegendPitch * static_cast<double>(methods.size() + 1)));
  double last = 1;
  for (const MethodRecord& method : methods) last = std::max(last, method.Curve().back().first);
  const Plot plot{.canvas = canvas, .frame = frame, .data = {.high = {.x = last, .y = 1}}};
  plot.SuccessAxes();
  plot.Title("Success with the mean action, and its 95% interval over seeds");
  for (size_t i = 0; i < methods.size(); ++i) DrawBand(plot, methods[i], ColourOf(i, 0.12));
  for (size_t i = 0; i < methods.size(); ++i) {
    Path line;
    for (const auto& [steps, success] : methods[i].Curve())
      line.push_back({.x = steps, .y = success.mean});
    plot.Line(line, ColourOf(i), 2);
    const double y = frame.high.y + kMargin.y + (kLegendPitch * (static_cast<double>(i) + 0.5));
    canvas.Line({{.x = kMargin.x, .y = y}, {.x = kMargin.x + 24, .y = y}}, ColourOf(i), 3);
    canvas.Text({.x = kMargin.x + 32, .y = y}, methods[i].name, 0);
  }
  return canvas.ToPng();
}

std::string DrawVisits(const FloorPlan& plan, const std::vector<MethodRecord>& methods) {
  const Box panel = FloorFrame(plan, {}, 216);
  const Point pitch{.x = std::max(panel.width(), 216.0) + 10, .y = panel.height() + 30};
  const size_t columns = std::min<size_t>(methods.size() == 4 ? 2 : 3, methods.size());
  const size_t rows = (methods.size() + columns - 1) / columns;
  Canvas canvas((static_cast<double>(columns) * pitch.x) + 10,
                (static_cast<double>(rows) * pitch.y) + 10);
  for (size_t i = 0; i < methods.size(); ++i) {
    const size_t row = i / columns;
    const Point corner{.x = 10 + (static_cast<double>(i % columns) * pitch.x),
                       .y = 30 + (static_cast<double>(row) * pitch.y)};
    const Plot plot{.canvas = canvas,
                    .frame = FrameAt(corner, panel.width(), panel.height()),
                    .data = plan.bounds};
    DrawDensity(plot, methods[i]);
    plot.Walls(plan);
    plot.Markers(plan, Colour::FromHex(0xff4f7b));
    plot.Title(methods[i].name, 11);
  }
  return canvas.ToPng();
}

}  // namespace empower
