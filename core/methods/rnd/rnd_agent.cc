#include "core/methods/rnd/rnd_agent.h"

#include <ATen/ATen.h>

namespace empower {
namespace {

constexpr double kNoveltyDiscount = 0.99;
constexpr int64_t kWholeRun = 10'000'000;

}  // namespace

RndAgent::RndAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng)
    : ContrastiveAgent(settings, problem, rng),
      rnd_(settings.of<Rnd>()),
      novelty_({.inputs = policy_.spec.observation_size,
                .width = rnd_.width,
                .depth = rnd_.depth,
                .outputs = rnd_.outputs,
                .layer_norm = false},
               rng),
      critics_(Ensemble(2,
                        {.inputs = policy_.state_features() + policy_.spec.action_size,
                         .width = rnd_.width,
                         .depth = settings.depth,
                         .outputs = 1},
                        rng, 0.1)),
      targets_(Clones(critics_)),
      novelty_adam_({novelty_.predictor.parameters()}),
      critic_adam_(WithParametersOf({}, {critics_})),
      observations_(policy_.spec.observation_size, kWholeRun, rng.device()),
      error_sums_(at::zeros({settings.online_rows(), 1}, rng.device())),
      error_sum_moments_(1, rnd_.memory, rng.device()) {}

NamedTensors RndAgent::InputsOf(const AgentBatch& batch, UpdateInfo update, TensorRng& rng) const {
  NamedTensors in = ContrastiveAgent::InputsOf(batch, update, rng);
  in["has_online"] = at::tensor(batch.has_online_rows() ? 1.0F : 0.0F).squeeze();
  in["next_noise"] = rng.Normal({settings_.online_rows(), policy_.spec.action_size});
  return in;
}

std::vector<ObjectiveTerm> RndAgent::ActorTerms(const NamedTensors& in, const Features& features,
                                                const at::Tensor& actions,
                                                Diagnostics& diagnostics) const {
  std::vector<ObjectiveTerm> terms =
      ContrastiveAgent::ActorTerms(in, features, actions, diagnostics);
  const ObjectiveTerm novelty = ObjectiveTerm::Of(actions, [&](const at::Tensor& free) {
    return LowestOutput(critics_, Online(at::cat({features.states, free}, 1))).mean();
  });
  terms.push_back(novelty.Times(rnd_.weight * in.at("has_online")));
  diagnostics.insert(
      {{"novelty_value", novelty.value}, {"novelty_pull", terms.back().GradientNorm()}});
  return terms;
}

std::vector<UpdateTask> RndAgent::Tasks(const NamedTensors& in, const Features& features) {
  std::vector<UpdateTask> tasks = ContrastiveAgent::Tasks(in, features);
  tasks.emplace_back([&](Diagnostics& own) { FitNovelty(in, features, own); });
  return tasks;
}

void RndAgent::FitNovelty(const NamedTensors& in, const Features& features,
                          Diagnostics& diagnostics) {
  const at::Tensor& weight = in.at("has_online");
  const at::Tensor next_observations = Online(in.at("span_observations"));
  observations_.Add(next_observations, weight);
  const at::Tensor whitened =
      (next_observations - observations_.mean()) / observations_.deviation();
  const at::Tensor error = weight * novelty_.Error(whitened.clamp(-5, 5));
  diagnostics["novelty_loss"] = Backward(error.mean());

  error_sums_.mul_(kNoveltyDiscount).add_(error.detach().unsqueeze(1));
  error_sum_moments_.Add(error_sums_, weight);
  const at::Tensor next = policy_.StateFeatures(next_observations);
  const SquashedGaussian policy(policy_.actor.Frozen()(at::cat({next, Online(features.goals)}, 1)));
  const at::Tensor next_taken = at::cat({next, policy.Draw(in.at("next_noise")).action}, 1);
  const at::Tensor target = (error.detach() / error_sum_moments_.deviation().squeeze(1)) +
                            (kNoveltyDiscount * LowestOutput(targets_, next_taken));
  const auto loss = [&](const Mlp& critic) {
    return at::mse_loss(critic(Online(features.taken)).squeeze(1), target);
  };
  diagnostics["novelty_critic_loss"] = Backward(weight * (loss(critics_[0]) + loss(critics_[1])));
}

void RndAgent::ApplyGradients() {
  ContrastiveAgent::ApplyGradients();
  novelty_adam_.Step(rnd_.learning_rate);
  critic_adam_.Step(settings_.learning_rate);
  MoveEachTowards(targets_, critics_, rnd_.polyak);
}

NamedTensors RndAgent::Tensors() const {
  NamedTensors tensors = ContrastiveAgent::Tensors();
  novelty_.Name(tensors);
  NameEach("novelty_critic", critics_, tensors);
  NameEach("novelty_target", targets_, tensors);
  novelty_adam_.Name("adam.novelty", tensors);
  critic_adam_.Name("adam.novelty_critic", tensors);
  observations_.Name("novelty_input", tensors);
  tensors["novelty_sums"] = error_sums_;
  error_sum_moments_.Name("novelty_sum", tensors);
  return tensors;
}

}  // namespace empower
