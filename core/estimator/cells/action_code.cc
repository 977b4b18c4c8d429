#include "core/estimator/cells/action_code.h"

#include <ATen/ATen.h>

namespace empower {

ActionCode::ActionCode(int64_t action_size, int64_t choices)
    : scaler_(action_size, at::kCPU),
      choices_(at::zeros({choices, action_size})),
      whole_(at::zeros({action_size})) {}

ActionCode::ActionCode(const TrainingLog& log, const Moments& moments)
    : scaler_(log.actions.size(1), at::kCPU),
      choices_(log.choices),
      whole_((log.actions == log.actions.round()).all(0).to(at::kFloat)) {
  scaler_.FitRange(moments);
}

at::Tensor ActionCode::Encode(const at::Tensor& actions) const {
  if (!discrete()) return scaler_(actions);
  return (actions.unsqueeze(1) == choices_).all(2).to(at::kFloat);
}

at::Tensor ActionCode::Decode(const at::Tensor& codes) const {
  if (discrete()) return choices_.index_select(0, codes.argmax(1));
  const at::Tensor actions = scaler_.Unscale(codes.clamp(-1, 1));
  return at::where(whole_ > 0, actions.round(), actions);
}

void ActionCode::Name(NamedTensors& tensors) const {
  scaler_.Name("action", tensors);
  tensors["action.whole"] = whole_;
  if (discrete()) tensors["action.choices"] = choices_;
}

}  // namespace empower
