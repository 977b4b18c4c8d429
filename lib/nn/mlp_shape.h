#pragma once

#include <cstdint>
#include <vector>

namespace empower {

// `depth` hidden layers (dense, GELU, then LayerNorm if asked for) and a dense output layer.
struct MlpShape {
  int64_t inputs = 0;
  int64_t width = 0;
  int64_t depth = 0;
  int64_t outputs = 0;
  bool layer_norm = true;

  // Where a layer's parameters start in the network's one flat vector.
  struct Layer {
    int64_t inputs;
    int64_t outputs;
    bool normalised;
    int64_t weight;  // [inputs, outputs]

    int64_t bias() const { return weight + (inputs * outputs); }
    int64_t gain() const { return bias() + outputs; }
    int64_t shift() const { return gain() + outputs; }
    int64_t end() const { return normalised ? shift() + outputs : gain(); }
  };

  std::vector<Layer> Layers() const {
    std::vector<Layer> layers;
    for (int64_t i = 0; i <= depth; ++i) {
      layers.push_back({.inputs = i == 0 ? inputs : width,
                        .outputs = i == depth ? outputs : width,
                        .normalised = layer_norm && i < depth,
                        .weight = i == 0 ? 0 : layers.back().end()});
    }
    return layers;
  }
};

}  // namespace empower
