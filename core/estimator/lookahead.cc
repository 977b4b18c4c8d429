#include "core/estimator/lookahead.h"

#include <ATen/ATen.h>

#include <utility>

#include "core/estimator/learned_lookahead.h"

namespace empower {
namespace {

constexpr const char* kPart = "lookahead.";

class GainTable final : public Lookahead {
 public:
  GainTable(StateTable table, at::Tensor gains)
      : table_(std::move(table)), gains_(std::move(gains)) {}

  at::Tensor After(const Estimate& estimate, const at::Tensor& observations,
                   const at::Tensor& actions, int64_t /*steps*/) const override {
    const at::Tensor chosen = (actions.unsqueeze(1) == table_.choices).all(2).to(at::kFloat);
    const at::Tensor gains = gains_.index_select(0, table_.Nearest(observations));
    return (estimate.Empowerment(observations) + (gains * (gains > kUntried) * chosen).sum(1))
               .relu_() +
           NanIfNoChoice(chosen);
  }
  at::Tensor BestActions(const Estimate& /*estimate*/, const at::Tensor& observations,
                         int64_t /*steps*/) const override {
    return table_.choices.index_select(
               0, gains_.index_select(0, table_.Nearest(observations)).argmax(1)) +
           NanIfBad(observations);
  }
  void Name(NamedTensors& tensors) const override { tensors["table"] = gains_; }

 private:
  StateTable table_;
  at::Tensor gains_;
};

}  // namespace

void Lookahead::Save(TensorFile& file) const {
  NamedTensors tensors;
  Name(tensors);
  TensorFile part;
  SaveTensors(tensors, part);
  file.AddPart(kPart, part);
}

absl::StatusOr<std::shared_ptr<Lookahead>> Lookahead::Load(const TensorFile& file,
                                                           const ModelInfo& info,
                                                           const Estimate& estimate) {
  const TensorFile part = file.Part(kPart);
  if (part.arrays.empty()) return nullptr;
  const auto* table = dynamic_cast<const StateTable*>(&estimate);
  std::shared_ptr<Lookahead> lookahead =
      table != nullptr
          ? TableLookahead(*table, at::zeros({info.layout.states, info.layout.choices}))
          : BlankLookahead(info, part);
  NamedTensors tensors;
  lookahead->Name(tensors);
  RETURN_IF_ERROR(Within("lookahead", RestoreTensors(part, tensors)));
  return lookahead;
}

std::shared_ptr<Lookahead> TableLookahead(StateTable table, at::Tensor gains) {
  return std::make_shared<GainTable>(std::move(table), std::move(gains));
}

}  // namespace empower
