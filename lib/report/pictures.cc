#include "lib/report/pictures.h"

#include <absl/strings/str_format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <utility>

#include "lib/base/statistics.h"
#include "lib/report/plot.h"

namespace empower {
namespace {

constexpr Colour kBlue = Colour::FromHex(0x1f6fb5);

// A colour from around the hue circle.
Colour Hue(double turns) {
  const auto wave = [&](double phase) {
    return 0.45 + (0.42 * std::cos(2 * std::numbers::pi * (turns + phase)));
  };
  return {.red = wave(0), .green = wave(2.0 / 3), .blue = wave(1.0 / 3), .opacity = 0.8};
}

// The mean value in each visited square of a grid over the plot.
std::vector<std::pair<Box, double>> Bins(const EmpowermentMap& map, const Plot& plot) {
  constexpr double kBinPoints = 7.5;
  const Point size{.x = plot.data.width() * kBinPoints / plot.frame.width(),
                   .y = plot.data.height() * kBinPoints / plot.frame.height()};
  std::map<std::pair<double, double>, std::vector<double>> grid;
  for (size_t i = 0; i < map.positions.size(); ++i) {
    if (!plot.data.Contains(map.positions[i])) continue;
    const Point offset = map.positions[i] - plot.data.low;
    grid[{std::floor(offset.x / size.x), std::floor(offset.y / size.y)}].push_back(map.values[i]);
  }
  std::vector<std::pair<Box, double>> bins;
  for (const auto& [index, values] : grid) {
    const Point corner{.x = plot.data.low.x + (index.first * size.x),
                       .y = plot.data.low.y + (index.second * size.y)};
    bins.emplace_back(FrameAt(corner, size.x, size.y), Mean(values));
  }
  return bins;
}

// From the 2nd to the 98th percentile, but wide enough that a flat map looks flat.
std::pair<double, double> ColourRange(std::vector<std::pair<Box, double>> bins) {
  constexpr double kLeastRange = 0.25;
  if (bins.empty()) return {0, kLeastRange};
  std::ranges::sort(bins, {}, [](const auto& bin) { return bin.second; });
  const double low = bins[bins.size() / 50].second;
  return {low, std::max(bins[bins.size() * 49 / 50].second, low + kLeastRange)};
}

void DrawColourScale(Canvas& canvas, Box frame, double low, double high) {
  const Plot scale{.canvas = canvas, .frame = frame, .data = FrameAt({.y = low}, 1, high - low)};
  constexpr int kBands = 128;
  for (int band = 0; band < kBands; ++band) {
    const double fraction = static_cast<double>(band) / kBands;
    scale.Fill({.low = {.y = std::lerp(low, high, fraction)}, .high = scale.data.high},
               Viridis(fraction));
  }
  for (const double tick : Ticks(low, high)) {
    canvas.Text(scale.ToFrame({.x = 1.3, .y = tick}), absl::StrFormat("%.2f", tick), 0, 11);
  }
  canvas.Text({.x = frame.low.x, .y = frame.low.y - 13}, "Ê (nats)", 0);
}

}  // namespace

std::string DrawMap(const EmpowermentMap& map, const std::string& title) {
  const bool has_floor = !map.plan.cells.empty();
  const Box frame = has_floor ? FloorFrame(map.plan, kMargin, 480) : FrameAt(kMargin, 480, 480);
  Canvas canvas(frame.high.x + 84, frame.high.y + kMargin.y);
  const Plot plot{.canvas = canvas,
                  .frame = frame,
                  .data = has_floor ? map.plan.bounds : BoundsOf(map.positions)};
  const std::vector<std::pair<Box, double>> bins = Bins(map, plot);
  const auto [low, high] = ColourRange(bins);
  for (const auto& [box, value] : bins) plot.Fill(box, Viridis((value - low) / (high - low)));
  plot.Walls(map.plan);
  plot.Markers(map.plan, Colour::FromHex(0xff4f7b));
  plot.Axes(map.x_label, map.y_label);
  plot.Title(title);
  DrawColourScale(canvas, FrameAt({.x = frame.high.x + 20, .y = frame.low.y}, 16, frame.height()),
                  low, high);
  return canvas.ToPng();
}

std::string DrawSkills(const FloorPlan& plan, const std::vector<CellRollouts>& rollouts) {
  const Box panel = FloorFrame(plan, {}, 150);
  constexpr double kTitleWidth = 160;
  const Point pitch{.x = std::max(panel.width(), kTitleWidth) + 10, .y = panel.height() + 30};
  const double columns = std::floor(1130 / pitch.x);
  Canvas canvas((columns * pitch.x) + 10,
                (std::ceil(static_cast<double>(rollouts.size()) / columns) * pitch.y) + 10);
  for (size_t cell = 0; cell < rollouts.size(); ++cell) {
    const auto index = static_cast<double>(cell);
    const Point corner{.x = 5 + ((std::fmod(index, columns) + 0.5) * pitch.x) - (panel.width() / 2),
                       .y = 30 + (std::floor(index / columns) * pitch.y)};
    const Plot plot{.canvas = canvas,
                    .frame = FrameAt(corner, panel.width(), panel.height()),
                    .data = plan.bounds};
    plot.Walls(plan);
    plot.Markers(plan, kInk);
    const std::vector<Path>& paths = rollouts[cell].paths;
    for (double skill = 0; const Path& path : paths) {
      plot.Trail(path, Hue(skill++ / static_cast<double>(paths.size())), 0.7);
    }
    canvas.Disc(plot.ToFrame(plan.cells[cell].box.centre()), 2.5, kInk);
    plot.Title(absl::StrFormat("%s  Ê %.2f, measured %.2f", plan.cells[cell].name,
                               rollouts[cell].estimated, rollouts[cell].measured),
               10);
  }
  return canvas.ToPng();
}

std::string DrawSuccessCurve(const Path& curve) {
  const Box frame = FrameAt(kMargin, 540, 280);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y);
  const Plot plot{.canvas = canvas,
                  .frame = frame,
                  .data = {.high = {.x = std::max(curve.back().x, 1.0), .y = 1}}};
  plot.SuccessAxes();
  plot.Line(curve, kBlue, 2);
  for (const Point point : curve) canvas.Disc(plot.ToFrame(point), 3, kBlue);
  plot.Title("Success with the mean action");
  return canvas.ToPng();
}

std::string DrawEpisodes(const FloorPlan& plan, const Evaluation& evaluation) {
  const Box frame = FloorFrame(plan, kMargin, 480);
  Canvas canvas(frame.high.x + 24, frame.high.y + kMargin.y);
  const Plot plot{.canvas = canvas, .frame = frame, .data = plan.bounds};
  plot.Walls(plan);
  plot.Markers(plan, kInk);
  for (const bool success : {true, false}) {  // Failures go on top, where they can be seen.
    const Colour colour = Colour::FromHex(success ? 0x1f6fb5 : 0xe8710a, 0.5);
    for (const EvaluatedEpisode& episode : evaluation.episodes) {
      if (episode.success != success) continue;
      plot.Trail(episode.path, colour, 1);
      canvas.Ring(plot.ToFrame(episode.goal), success ? 6 : 9, colour);
      if (!episode.path.empty()) canvas.Disc(plot.ToFrame(episode.path.back()), 2.5, colour);
    }
  }
  plot.Axes("x", "y");
  plot.Title("Blue paths reached their goal (ring); orange did not");
  return canvas.ToPng();
}

}  // namespace empower
