#pragma once

#include <memory>

#include "lib/envs/environment.h"
#include "lib/envs/maze/layout.h"

namespace empower {

// Steers the ant's expert to dribble the ball to one random goal after another. A `stitch` episode
// is short and, with equal odds, only walks to its goal or only dribbles, starting at the ball.
std::unique_ptr<Tour> NewSoccerTour(const Layout& arena, bool stitch);

// The way for the ant to go: round the ball until it is behind it, and then through it.
Point DribblingWay(Point ant, Point ball, Point goal);

}  // namespace empower
