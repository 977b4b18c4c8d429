#pragma once

#include <vector>

#include "cli/command.h"

namespace empower {

std::vector<Command> Commands();

}  // namespace empower
