#pragma once

#include <ATen/core/Tensor.h>

#include <cstdint>
#include <vector>

#include "core/estimator/cells/training_log.h"
#include "core/estimator/model_info.h"
#include "lib/nn/scaler.h"
#include "lib/nn/tensors.h"

namespace empower {

// Up to `count` centres for points [n, size], fewer if the points are fewer. They cover the points
// evenly, however often each place was visited. Returns them with the
// points' mean squared distance from their centre.
std::pair<at::Tensor, double> Cluster(const at::Tensor& points, int64_t count, TensorRng& rng);

// The futures that Ê tells apart: cells in the standardised columns that count as the future. A
// state near a border has a share in the cells on both sides. Dead ends have cells of their own.
struct FutureCells {
  // Of the sizes in `layout`, for a stored model to fill.
  FutureCells(int64_t observation_size, const CellLayout& layout);
  // At most `count` cells over `layout.future_columns`. Sets the layout's numbers of cells.
  static FutureCells Fit(const TrainingLog& log, const Scaler& scaler, int64_t count,
                         CellLayout& layout, TensorRng& rng);

  // The future's standardised columns, for raw observations.
  at::Tensor Places(const at::Tensor& observations) const;
  // [rows, cells], each row summing to 1, for states that are not dead ends unless `dead` [rows]
  // says so.
  at::Tensor Shares(const at::Tensor& observations, const at::Tensor& dead = {}) const;
  // The same for places [rows, columns].
  at::Tensor SharesAt(const at::Tensor& places, const at::Tensor& dead = {}) const;
  int64_t count() const { return centres.size(0); }

  void Name(NamedTensors& tensors) const;

  Scaler scaler;  // Of whole observations.
  std::vector<int64_t> columns;
  int64_t live_count;
  at::Tensor centres;    // [cells, columns], the dead ends' last.
  at::Tensor sharpness;  // Shares are the softmax of −sharpness × squared distance.
};

// I(skill; cell) in nats for equally likely skills: futures [skills, rows, cells] -> [rows].
at::Tensor Information(const at::Tensor& futures);

}  // namespace empower
