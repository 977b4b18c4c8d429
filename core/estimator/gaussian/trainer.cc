#include "core/estimator/gaussian/trainer.h"

#include <ATen/ATen.h>

#include <algorithm>

#include "core/estimator/gaussian/losses.h"
#include "lib/base/random.h"

namespace empower {
namespace {

// The features that ψ sees: all, or else the positions and their Fourier features.
std::vector<int64_t> FutureColumns(const ModelInfo& info, int64_t feature_count) {
  std::vector<int64_t> columns = AllColumns(feature_count);
  if (!info.HasNamedFuture()) return columns;
  std::erase_if(columns, [&](int64_t column) {
    return column < info.observation_size && !std::ranges::contains(info.position_columns, column);
  });
  return columns;
}

GaussianNetworks FittedNetworks(const ModelInfo& info, const Dataset& data, TensorRng& rng) {
  GaussianNetworks networks(info, rng);
  networks.action_scaler.FitRange(Moments::Of(data.actions));
  if (info.settings.standardise) {
    networks.scaler.Standardise(Moments::Of(data.observations), info.position_columns,
                                info.settings.position_gain);
  }
  return networks;
}

at::Tensor ActionsOf(const Dataset& data, bool shuffled, TensorRng& rng) {
  const at::Tensor actions = View(data.actions).to(rng.device());
  return shuffled ? actions.index_select(0, rng.Permutation(actions.size(0))) : actions;
}

}  // namespace

GaussianTrainer::GaussianTrainer(const ModelInfo& info, const Dataset& data, TensorRng rng)
    : settings_(info.settings),
      seed_(info.seed),
      networks_(FittedNetworks(info, data, rng)),
      future_columns_(FutureColumns(info, networks_.feature_count)),
      phi_q_(settings_.Shape(networks_.phi_v.shape().inputs + info.action_size,
                             settings_.embedding_size),
             rng),
      psi_(settings_.Shape(std::ssize(future_columns_), settings_.embedding_size), rng),
      target_phi_q_(phi_q_.Clone()),
      target_phi_v_(networks_.phi_v.Clone()),
      target_psi_(psi_.Clone()),
      adam_({phi_q_.parameters(), networks_.phi_v.parameters(), psi_.parameters(),
             networks_.policy.parameters()}),
      observations_(View(data.observations).to(rng.device())),
      actions_(ActionsOf(data, settings_.shuffle_actions, rng)),
      transition_rows_(at::tensor(data.TransitionRows()).to(rng.device())),
      alpha_(settings_, FitBehaviour(rng), rng.device()),
      losses_(at::zeros({2}, rng.device())),
      runner_(rng.device()) {}

std::optional<Behaviour> GaussianTrainer::FitBehaviour(TensorRng& rng) const {
  constexpr int64_t kMaxValues = 4'000'000;
  if (settings_.skill_spread == 0) return std::nullopt;
  const at::Tensor order = rng.Permutation(transition_rows_.size(0));
  const int64_t rows = std::clamp<int64_t>(kMaxValues / observations_.size(1), 10'000, 200'000);
  return Behaviour::Fit(Gather(order.slice(0, 0, rows)), settings_, rng);
}

Transitions GaussianTrainer::Gather(const at::Tensor& numbers) const {
  const at::Tensor rows = transition_rows_.index_select(0, numbers);
  return {.states = networks_.Features(observations_.index_select(0, rows)),
          .actions = networks_.action_scaler(actions_.index_select(0, rows)),
          .next_states = networks_.Features(observations_.index_select(0, rows + 1))};
}

GaussianTrainer::Draws GaussianTrainer::Draw(int64_t number) const {
  TensorRng rng(DeriveSeed(seed_, number, 0));
  TensorRng policy_rng(DeriveSeed(seed_, number, 1));
  const int64_t rows = settings_.batch_size;
  const int64_t action_size = actions_.size(1);
  const int64_t states = std::min(settings_.policy_states, rows);
  const int64_t skills = std::min(settings_.policy_skills, settings_.skills);
  return {
      {"transitions", rng.Below(transition_rows_.size(0), {rows})},
      {"data_noise", rng.Normal({rows, action_size})},  // For the data's actions.
      {"skills", rng.Below(settings_.skills, {rows})},
      {"target_noise", rng.Normal({rows, action_size})},  // For the actions in V's target.
      // Distinct in each row.
      {"policy_skills", std::get<1>(policy_rng.Uniform({states, settings_.skills}).topk(skills))},
      {"gradient_noise",
       policy_rng.Normal({states, settings_.policy_draws, settings_.embedding_size})},
      {"policy_noise", policy_rng.Normal({states * skills, action_size})}};
}

GaussianTrainer::Batch GaussianTrainer::Sample(const Draws& draws) const {
  Transitions rows = Gather(draws.at("transitions"));
  rows.actions = Perturb(rows.actions, draws.at("data_noise"));
  return {std::move(rows), draws.at("skills")};
}

at::Tensor GaussianTrainer::Perturb(const at::Tensor& actions, const at::Tensor& noise) const {
  return actions.add(noise, settings_.action_noise).clamp(-1, 1) *
         networks_.action_scaler.Varying();
}

at::Tensor GaussianTrainer::ValueLoss(const Batch& batch, const Draws& draws) const {
  const at::Tensor now = networks_.WithSkills(batch.states, batch.skills);
  const at::Tensor next = networks_.WithSkills(batch.next_states, batch.skills);
  const at::Tensor futures = Columns(batch.states, future_columns_);
  const at::Tensor skill_actions =
      Perturb(networks_.policy.Frozen()(now), draws.at("target_noise"));

  const at::Tensor target_psi = target_psi_(futures);
  const at::Tensor target_next_v = LogDensity(target_phi_v_(next), target_psi);
  const at::Tensor target_q =
      LogDensity(target_phi_q_(at::cat({now, skill_actions}, 1)), target_psi);

  const at::Tensor psi = psi_(futures);
  const at::Tensor q = LogDensity(phi_q_(at::cat({now, batch.actions}, 1)), psi);
  const at::Tensor v = LogDensity(networks_.phi_v(now), psi);
  return QLoss(q, target_next_v, settings_.discount) + MeanMatchingLoss(v, target_q);
}

GaussianTrainer::PolicyTerms GaussianTrainer::PolicyLoss(const Batch& batch,
                                                         const Draws& draws) const {
  const at::Tensor& skills = draws.at("policy_skills");
  const int64_t count = skills.size(0);
  const int64_t per_state = skills.size(1);
  const at::Tensor states = batch.states.slice(0, 0, count);
  const at::Tensor embeddings = networks_.Embed(states);
  const at::Tensor gradient = EmpowermentGradient(embeddings, skills, draws.at("gradient_noise"));

  const at::Tensor inputs =
      networks_.WithSkills(states.repeat_interleave(per_state, 0), skills.flatten());
  const at::Tensor mean = networks_.policy(inputs);
  const at::Tensor actions = Perturb(mean, draws.at("policy_noise"));
  const at::Tensor phi = phi_q_.Frozen()(at::cat({inputs, actions}, 1));
  const at::Tensor gain = at::dot(gradient.flatten(), phi.flatten()) /
                          (networks_.sigma() * static_cast<double>(settings_.skills));
  const at::Tensor cloning = at::mse_loss(
      mean, batch.actions.slice(0, 0, count).repeat_interleave(per_state, 0), at::Reduction::Sum);
  return {.loss = ((alpha_.value() / 2 * cloning) - gain) / inputs.size(0),
          .actions = actions.detach().view({count, per_state, -1}),
          .embeddings = embeddings};
}

void GaussianTrainer::Update(int64_t number, TrainingThreads& threads) {
  runner_.Run(Draw(number), threads, [this](const Draws& draws) { Step(draws); });
}

void GaussianTrainer::Step(const Draws& draws) {
  const Batch batch = Sample(draws);
  const auto learn_policy = [&] {
    const PolicyTerms terms = PolicyLoss(batch, draws);
    losses_[1].copy_(Backward(terms.loss));
    if (!alpha_.adapts()) return;
    alpha_.Adapt(batch.states.slice(0, 0, terms.actions.size(0)), terms.actions,
                 networks_.readout.InStep(terms.embeddings.slice(0, 0, 4)).mean());
  };
  SideBySide({[&] { losses_[0].copy_(Backward(ValueLoss(batch, draws))); }, learn_policy});
  adam_.Step(settings_.learning_rate);
  SideBySide({[&] { target_phi_q_.MoveTowards(phi_q_, settings_.polyak); },
              [&] { target_phi_v_.MoveTowards(networks_.phi_v, settings_.polyak); },
              [&] { target_psi_.MoveTowards(psi_, settings_.polyak); }});
}

GaussianTrainer::Losses GaussianTrainer::LastLosses() const {
  return {.value = losses_[0].item<double>(),
          .policy = losses_[1].item<double>(),
          .cloning_weight = alpha_.value().item<double>()};
}

NamedTensors GaussianTrainer::Tensors() const {
  NamedTensors tensors;
  networks_.Name(tensors);
  phi_q_.Name("training.phi_q", tensors);
  psi_.Name("training.psi", tensors);
  target_phi_q_.Name("training.target_phi_q", tensors);
  target_phi_v_.Name("training.target_phi_v", tensors);
  target_psi_.Name("training.target_psi", tensors);
  alpha_.Name("training.log_alpha", tensors);
  adam_.Name("training.adam", tensors);
  return tensors;
}

}  // namespace empower
