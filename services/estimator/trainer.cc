#include "services/estimator/trainer.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "lib/base/random.h"
#include "services/estimator/losses.h"

namespace empower {
namespace {

std::vector<int64_t> FutureColumns(const ModelInfo& info) {
  if (info.settings.future == "position" && !info.position_columns.empty()) {
    return info.position_columns;
  }
  return AllColumns(info.observation_size);
}

}  // namespace

EstimatorTrainer::EstimatorTrainer(const ModelInfo& info, const Dataset& data, TensorRng rng)
    : settings_(info.settings),
      seed_(info.seed),
      future_columns_(FutureColumns(info)),
      networks_(info, rng),
      phi_q_(EstimatorShape(settings_, networks_.phi_v.shape().inputs + info.action_size,
                            settings_.embedding_size),
             rng),
      psi_(EstimatorShape(settings_, std::ssize(future_columns_), settings_.embedding_size), rng),
      target_phi_q_(phi_q_.Clone()),
      target_phi_v_(networks_.phi_v.Clone()),
      target_psi_(psi_.Clone()),
      adam_({phi_q_.parameters(), networks_.phi_v.parameters(), psi_.parameters(),
             networks_.policy.parameters()}),
      observations_(View(data.observations).to(rng.device())),
      actions_(View(data.actions).to(rng.device())),
      transition_rows_(at::tensor(data.TransitionRows()).to(rng.device())) {
  if (settings_.standardise) {
    networks_.scaler.Standardise(Moments::Of(data.observations), info.position_columns,
                                 settings_.position_gain);
  }
  if (settings_.shuffle_actions) {
    actions_ = actions_.index_select(0, rng.Uniform({actions_.size(0)}).argsort());
  }
}

EstimatorTrainer::Batch EstimatorTrainer::Sample(TensorRng& rng) const {
  const at::Tensor rows =
      transition_rows_.index_select(0, rng.Below(transition_rows_.size(0), {settings_.batch_size}));
  return {.states = networks_.scaler(observations_.index_select(0, rows)),
          .actions = Perturb(actions_.index_select(0, rows), rng),
          .next_states = networks_.scaler(observations_.index_select(0, rows + 1)),
          .skills = rng.Below(settings_.skills, {settings_.batch_size})};
}

at::Tensor EstimatorTrainer::Perturb(const at::Tensor& actions, TensorRng& rng) const {
  return actions.add(rng.Normal(actions.sizes()), settings_.action_noise).clamp(-1, 1);
}

at::Tensor EstimatorTrainer::ValueLoss(const Batch& batch, TensorRng& rng) const {
  const at::Tensor now = networks_.WithSkills(batch.states, batch.skills);
  const at::Tensor next = networks_.WithSkills(batch.next_states, batch.skills);
  const at::Tensor futures = Columns(batch.states, future_columns_);
  const at::Tensor skill_actions = Perturb(networks_.policy.Frozen()(now), rng);

  const at::Tensor target_psi = target_psi_(futures);
  const at::Tensor target_next_v = LogDensity(target_phi_v_(next), target_psi);
  const at::Tensor target_q =
      LogDensity(target_phi_q_(at::cat({now, skill_actions}, 1)), target_psi);

  const at::Tensor psi = psi_(futures);
  const at::Tensor q = LogDensity(phi_q_(at::cat({now, batch.actions}, 1)), psi);
  const at::Tensor v = LogDensity(networks_.phi_v(now), psi);
  return QLoss(q, target_next_v, settings_.discount) + MeanMatchingLoss(v, target_q);
}

at::Tensor EstimatorTrainer::PolicyLoss(const Batch& batch, TensorRng& rng) const {
  const at::Tensor states = batch.states.slice(0, 0, settings_.policy_states);
  const int64_t count = states.size(0);
  const int64_t per_state = std::min(settings_.policy_skills, settings_.skills);
  const at::Tensor skills = std::get<1>(rng.Uniform({count, settings_.skills}).topk(per_state));
  const at::Tensor gradient =
      EmpowermentGradient(networks_.Embed(states), skills,
                          rng.Normal({count, settings_.policy_draws, settings_.embedding_size}));

  const at::Tensor inputs =
      networks_.WithSkills(states.repeat_interleave(per_state, 0), skills.flatten());
  const at::Tensor mean = networks_.policy(inputs);
  const at::Tensor phi = phi_q_.Frozen()(at::cat({inputs, Perturb(mean, rng)}, 1));
  const at::Tensor gain = at::dot(gradient.flatten(), phi.flatten()) /
                          (networks_.sigma() * static_cast<double>(settings_.skills));
  const at::Tensor cloning = at::mse_loss(
      mean, batch.actions.slice(0, 0, count).repeat_interleave(per_state, 0), at::Reduction::Sum);
  return ((settings_.cloning_weight / 2 * cloning) - gain) / inputs.size(0);
}

EstimatorTrainer::Losses EstimatorTrainer::Update(int64_t number, TrainingThreads& threads) {
  TensorRng rng(DeriveSeed(seed_, number, 0), observations_.device());
  TensorRng policy_rng(DeriveSeed(seed_, number, 1), observations_.device());
  const Batch batch = Sample(rng);
  Losses losses;
  threads.Run([&] { losses.value = Backward(ValueLoss(batch, rng)); },
              [&] { losses.policy = Backward(PolicyLoss(batch, policy_rng)); });
  adam_.Step(settings_.learning_rate);
  target_phi_q_.MoveTowards(phi_q_, settings_.polyak);
  target_phi_v_.MoveTowards(networks_.phi_v, settings_.polyak);
  target_psi_.MoveTowards(psi_, settings_.polyak);
  return losses;
}

double EstimatorTrainer::MeanEmpowerment(int64_t count) const {
  const at::Tensor rows =
      TensorRng(seed_, observations_.device()).Below(observations_.size(0), {count});
  return networks_.Empowerment(observations_.index_select(0, rows)).mean().item<double>();
}

NamedTensors EstimatorTrainer::Tensors() const {
  NamedTensors tensors;
  networks_.Name(tensors);
  phi_q_.Name("training.phi_q", tensors);
  psi_.Name("training.psi", tensors);
  target_phi_q_.Name("training.target_phi_q", tensors);
  target_phi_v_.Name("training.target_phi_v", tensors);
  target_psi_.Name("training.target_psi", tensors);
  adam_.Name("training.adam", tensors);
  return tensors;
}

}  // namespace empower
