#pragma once

#include <string>

#include "app/settings.h"
#include "core/estimator/model.h"
#include "lib/data/dataset.h"

namespace empower {

// Twelve navigate episodes of the ant, made on first use.
const Dataset& AntData();

// "gaussian" is `fast` with the paper's model.
Settings Preset(const std::string& name);

// A model of the preset's sizes after one update: its speed is that of a trained one.
Model BareModel(const std::string& preset);

}  // namespace empower
