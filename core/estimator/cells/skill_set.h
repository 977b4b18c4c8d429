#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>

#include "core/estimator/cells/action_code.h"
#include "core/estimator/cells/future_cells.h"
#include "core/estimator/cells/offsets.h"
#include "core/estimator/model_info.h"
#include "lib/nn/mlp.h"

namespace empower {

// What an agent could do in each of n states.
struct Options {
  at::Tensor moves;      // [n, M, action code]: actions like those that the log takes there.
  at::Tensor log_usage;  // [n, M]: ln of how often it takes each.
  // [n, M, E + L]: how far each shifts the future beyond the moves' mean, and the landmarks of the
  // place where it lands.
  at::Tensor effects;
  at::Tensor context;     // [n, context size]: the state, that mean, and the effects' size.
  at::Tensor own_effect;  // [n, E + L]: of the action that was given, if one was.
};

// The K skills. Three networks give a state's M moves, each move's effect on the future's columns,
// and its value to each skill. Values depend on an action only through its effect, which is learned
// by plain regression. So where actions do nothing, no error in a value can pass for control.
struct SkillSet {
  SkillSet(const ModelInfo& info, FutureCells future_cells, Offsets column_offsets,
           ActionCode action_code, TensorRng& rng);

  // For places in the future's columns: their shares in the cells, and their offsets.
  at::Tensor Landmarks(const at::Tensor& places) const;
  // The standardised observations and their landmarks.
  at::Tensor Features(const at::Tensor& observations) const;
  // Parts of features, or of a context, which begins with them.
  at::Tensor StatesIn(const at::Tensor& features) const;
  at::Tensor SharesIn(const at::Tensor& features) const;
  // Those, with Fourier features of the future's columns: what the networks of moves and effects
  // take.
  at::Tensor FineFeatures(const at::Tensor& features) const;

  struct Moves {
    at::Tensor usual;    // [n, action code]: the log's mean action, if it is continuous.
    at::Tensor actions;  // [n, M, action code]
    at::Tensor logits;   // [n, M]
  };
  Moves MovesIn(const at::Tensor& fine_features) const;
  // Displacements from outputs [..., 1 + E] of `effect_network`. The first scales the rest, which
  // makes an exact 0 easy to learn.
  static at::Tensor Gated(const at::Tensor& outputs);

  // `actions` are raw, and may be left out.
  Options OptionsIn(const at::Tensor& observations, const at::Tensor& actions = {}) const;

  struct Choice {
    at::Tensor policy;  // [n, K, M]: how likely each skill is to take each move.
    // [n, K], from 0 to 1: how nearly the given action is what each skill would do.
    at::Tensor agreement;
    at::Tensor usual_agreement;  // [n, K]: its mean over the log's actions.
  };
  // With `only` [n], for just that skill in each state, so that K is 1.
  Choice Choose(const Options& options, const at::Tensor& only = {}) const;

  int64_t move_count() const { return anchors.size(0); }
  int64_t effect_size() const { return effect_network.shape().outputs - 1; }

  void Name(NamedTensors& tensors) const;

  FutureCells cells;
  Offsets offsets;
  ActionCode code;
  int64_t octaves;
  at::Tensor anchors;  // [M, action code]: the moves, before the network adjusts them.
  Mlp move_network;
  Mlp effect_network;
  at::Tensor effect_scale;  // Makes the effects' size about 1, or 0 if the log shows no control.
  at::Tensor landing;  // [E, future columns]: from displacements to the change of place after the
                       // last lag.
  Mlp critic;
  at::Tensor tie_tolerance;  // Values that differ by less count as equal.
};

// The most coordinates in which effects are measured.
inline constexpr int64_t kMostEffectCoordinates = 16;

}  // namespace empower
