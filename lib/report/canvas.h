#pragma once

#include <cairo/cairo.h>

#include <memory>
#include <string>

#include "lib/base/geometry.h"

namespace empower {

struct Colour {
  double red = 0;
  double green = 0;
  double blue = 0;
  double opacity = 1;

  static constexpr Colour FromHex(int rgb, double opacity = 1) {
    return {.red = (rgb >> 16) / 255.0,
            .green = ((rgb >> 8) & 255) / 255.0,
            .blue = (rgb & 255) / 255.0,
            .opacity = opacity};
  }
};

inline constexpr Colour kInk = Colour::FromHex(0x222831);

// A white picture to draw on. Coordinates are in points from the top left; a point is two pixels.
class Canvas {
 public:
  Canvas(double width, double height);

  void Fill(Box box, Colour colour);
  void FillPolygon(const Path& corners, Colour colour);
  void Line(const Path& path, Colour colour, double width);
  void Disc(Point centre, double radius, Colour colour);
  void Ring(Point centre, double radius, Colour colour);
  // `anchor` is the fraction of the text's width that lies left of `at`, which is at mid-height.
  void Text(Point at, const std::string& text, double anchor, double size = 12,
            Colour colour = kInk);

  std::string ToPng() const;

 private:
  cairo_t* Pen(Colour colour, double width = 1);

  std::unique_ptr<cairo_surface_t, decltype(&cairo_surface_destroy)> surface_;
  std::unique_ptr<cairo_t, decltype(&cairo_destroy)> pen_;
};

}  // namespace empower
