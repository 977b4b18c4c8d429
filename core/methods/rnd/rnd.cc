#include "core/methods/rnd/rnd.h"

#include <ATen/ATen.h>

#include <vector>

#include "core/methods/crl/contrastive_agent.h"
#include "core/methods/novelty.h"
#include "lib/nn/running_moments.h"

namespace empower {
namespace {

constexpr double kNoveltyDiscount = 0.99;
constexpr int64_t kWholeRun = 10'000'000;

// What RND adds to CRL: twin critics Q_r(s, a) of the novelty of the next state. They see only
// online rows, which are the last of a batch. Until there are any, their losses have a weight of 0.
class RndAgent final : public ContrastiveAgent {
 public:
  RndAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng)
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

  NamedTensors Tensors() const override {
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

 private:
  NamedTensors InputsOf(const AgentBatch& batch, UpdateInfo update, TensorRng& rng) const override {
    NamedTensors in = ContrastiveAgent::InputsOf(batch, update, rng);
    in["has_online"] = at::tensor(batch.has_online_rows() ? 1.0F : 0.0F).squeeze();
    in["next_noise"] = rng.Normal({settings_.online_rows(), policy_.spec.action_size});
    return in;
  }

  // With β_rnd min Q_r(s, a) over the online rows.
  std::vector<ObjectiveTerm> ActorTerms(const NamedTensors& in, const Features& features,
                                        const at::Tensor& actions,
                                        Diagnostics& diagnostics) const override {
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

  std::vector<UpdateTask> Tasks(const NamedTensors& in, const Features& features) override {
    std::vector<UpdateTask> tasks = ContrastiveAgent::Tasks(in, features);
    tasks.emplace_back([&](Diagnostics& own) { FitNovelty(in, features, own); });
    return tasks;
  }

  void ApplyGradients() override {
    ContrastiveAgent::ApplyGradients();
    novelty_adam_.Step(rnd_.learning_rate);
    critic_adam_.Step(settings_.learning_rate);
    MoveEachTowards(targets_, critics_, rnd_.polyak);
  }

  at::Tensor Online(const at::Tensor& rows) const {
    return rows.slice(0, -settings_.online_rows());
  }

  // Finds the gradients of the novelty's error e and of Σ (Q_r(s, a) − r − γ min Q̄_r(s′, a′))²,
  // where r is e over the running deviation of its discounted sum.
  void FitNovelty(const NamedTensors& in, const Features& features, Diagnostics& diagnostics) {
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
    const SquashedGaussian policy(
        policy_.actor.Frozen()(at::cat({next, Online(features.goals)}, 1)));
    const at::Tensor next_taken = at::cat({next, policy.Draw(in.at("next_noise")).action}, 1);
    const at::Tensor target = (error.detach() / error_sum_moments_.deviation().squeeze(1)) +
                              (kNoveltyDiscount * LowestOutput(targets_, next_taken));
    const auto loss = [&](const Mlp& critic) {
      return at::mse_loss(critic(Online(features.taken)).squeeze(1), target);
    };
    diagnostics["novelty_critic_loss"] = Backward(weight * (loss(critics_[0]) + loss(critics_[1])));
  }

  Rnd rnd_;
  Novelty novelty_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  Adam novelty_adam_;
  Adam critic_adam_;
  RunningMoments observations_;
  at::Tensor error_sums_;  // [online rows, 1], discounted from one batch to the next.
  RunningMoments error_sum_moments_;
};

}  // namespace

void Rnd::Bind(SettingsTable& table) {
  table.Add("rnd.weight", weight, {0, 1000}, "weight of the novelty critic in the actor's loss");
  table.Add("rnd.width", width, {2, 2048}, "units in each hidden layer of RND's networks");
  table.Add("rnd.depth", depth, {1, 8}, "hidden layers of its fixed and trained networks");
  table.Add("rnd.outputs", outputs, {1, 2048}, "their outputs");
  table.Add("rnd.learning_rate", learning_rate, {0, 1}, "Adam's step size for the trained one");
  table.Add("rnd.memory", memory, {1, 1e7}, "updates over which the reward's scale is measured");
  table.Add("rnd.polyak", polyak, {1e-6, 1}, "rate of the novelty critic's target");
}

absl::Status Rnd::Validate(const LearnerSettings& learner, double /*skill_share*/) const {
  return learner.CheckBatchesAreMixed();
}

void Rnd::RequestFields(const LearnerSettings& learner, const PolicySpec& policy,
                        BatchPlan& plan) const {
  learner.of<Crl>().RequestFields(learner, policy, plan);
  plan.span = 1;  // For each row's next observation.
}

std::unique_ptr<Agent> Rnd::NewAgent(const LearnerSettings& learner, const LearningProblem& problem,
                                     TensorRng rng) const {
  return std::make_unique<RndAgent>(learner, problem, rng);
}

}  // namespace empower
