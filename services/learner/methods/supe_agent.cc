#include "services/learner/methods/supe_agent.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/operations.h"

namespace empower {
namespace {

constexpr double kStepDiscount = 0.99;

MlpShape ValueShape(const GoalNetwork& policy) {
  return {.inputs = policy.state_features() + policy.goal_features() + policy.spec.skill_size,
          .width = policy.spec.width,
          .depth = policy.spec.depth,
          .outputs = 1};
}

}  // namespace

struct SupeAgent::Inputs {
  at::Tensor observations;
  at::Tensor span_observations;
  at::Tensor span_actions;
  at::Tensor span_steps;
  at::Tensor noise;  // [3, B, skill size]: for the encoder, the next skill and the actor.
  at::Tensor terminated;
  at::Tensor intents;
  at::Tensor bonus_targets;
  at::Tensor annealing;
  at::Tensor chosen_target;  // [critics], a one-hot.
};

// The rows as choices of a skill. Offline rows come first.
struct SupeAgent::Decisions {
  at::Tensor states;
  at::Tensor goals;
  at::Tensor skills;
  at::Tensor taken;  // Those three, side by side.
  int64_t offline_rows;
};

SupeAgent::SupeAgent(const LearnerSettings& settings, const PolicySpec& spec,
                     const Moments& moments, TensorRng& rng)
    : Agent(settings, spec, moments, rng),
      skills_(policy_.skills.value()),  // NOLINT(bugprone-unchecked-optional-access)
      encoder_(settings.supe, policy_, rng),
      critics_(Ensemble(settings.supe.critics, ValueShape(policy_), rng)),
      targets_(Clones(critics_)),
      continuation_(ValueShape(policy_), rng),
      novelty_({.inputs = policy_.state_features() + spec.skill_size,
                .width = settings.supe.novelty_width,
                .depth = 3,
                .outputs = settings.supe.novelty_width,
                .layer_norm = false},
               rng),
      bonus_(settings, policy_.state_features() + spec.skill_size, rng),
      temperature_(settings.supe.temperature,
                   settings.target_entropy * static_cast<double>(spec.skill_size), rng.device()),
      skill_adam_(WithParametersOf(encoder_.Parameters(), {{skills_.prior, skills_.decoder}})),
      adam_(WithParametersOf(
          {temperature_.parameters()},
          {{policy_.actor, continuation_, novelty_.trained}, critics_, bonus_.heads()})),
      pretraining_runner_(rng.device()),
      runner_(rng.device()) {}

void SupeAgent::Update(const AgentBatch& batch, Moment moment, TrainingThreads& threads) {
  // The two phases have readings of their own.
  if (std::exchange(pretraining_, moment.progress == 0) && !pretraining_) sums_ = {};
  // Goals come from online rows, which replay has none of until a first step has arrived.
  if (!pretraining_ && batch.offline_rows == batch.actions.size(0)) return;
  sums_.Begin(!UsesKernels(temperature_.parameters()));
  TensorRng rng(moment.seed);
  const at::Tensor noise = rng.Normal({3, batch.actions.size(0), settings_.supe.skill_size});
  const at::Tensor chosen =
      at::arange(settings_.supe.critics) == rng.Below(settings_.supe.critics, {1});
  (pretraining_ ? pretraining_runner_ : runner_)
      .Run({batch.observations, batch.span_observations, batch.span_actions, batch.span_steps,
            noise, batch.terminated, batch.intents, batch.bonus_targets,
            bonus_.Annealing(moment.progress), chosen.to(at::kFloat)},
           threads, [&](const std::vector<at::Tensor>& in) {
             const Inputs inputs{in[0], in[1], in[2], in[3], in[4],
                                 in[5], in[6], in[7], in[8], in[9]};
             pretraining_ ? Pretrain(inputs) : Learn(inputs);
           });
}

// Of the first `rows` rows.
Windows SupeAgent::WindowsOf(const Inputs& in, int64_t rows) const {
  const PolicySpec& spec = policy_.spec;
  const at::Tensor observations =
      at::cat({in.observations, in.span_observations.slice(1, 0, -spec.observation_size)}, 1)
          .slice(0, 0, rows);
  return {.states = policy_.StateFeatures(observations.view({-1, spec.observation_size}))
                        .view({rows, spec.skill_steps, -1}),
          .actions = in.span_actions.slice(0, 0, rows).view({rows, spec.skill_steps, -1}),
          .lengths = in.span_steps.slice(0, 0, rows)};
}

void SupeAgent::Pretrain(const Inputs& in) {
  const int64_t rows = std::min(settings_.supe.pretraining_rows, in.observations.size(0));
  sums_.Run({[&](Readings& own) {
    encoder_.Loss(WindowsOf(in, rows), skills_, in.noise[0].slice(0, 0, rows), own).backward();
  }});
  skill_adam_.Step(settings_.learning_rate);
}

// An online row has the goal and skill of its intent. An offline row borrows the goal of an online
// one, which is a random goal of the task, and gets its skill from the encoder.
SupeAgent::Decisions SupeAgent::DecisionsOf(const Inputs& in) const {
  const int64_t online = settings_.online_rows();
  const int64_t offline = in.observations.size(0) - online;
  const int64_t goal_size = std::ssize(policy_.spec.goal_columns);
  const at::Tensor intents = in.intents.slice(0, offline).nan_to_num();
  const at::Tensor goals = intents.slice(1, 0, goal_size)
                               .repeat({(offline / online) + 2, 1})
                               .slice(0, -(offline + online));
  const at::Tensor encoded =
      encoder_.Draw(WindowsOf(in, offline), in.noise[0].slice(0, 0, offline));
  Decisions decisions{.states = policy_.StateFeatures(in.observations),
                      .goals = policy_.GoalFeatures(goals),
                      .skills = at::cat({encoded.tanh(), intents.slice(1, goal_size)}),
                      .offline_rows = offline};
  decisions.taken = at::cat({decisions.states, decisions.goals, decisions.skills}, 1);
  return decisions;
}

at::Tensor SupeAgent::Targets(const Inputs& in, const Decisions& decisions,
                              Readings& readings) const {
  const int64_t offline = decisions.offline_rows;
  const at::Tensor novelty = novelty_.Error(at::cat({decisions.states, decisions.skills}, 1));
  readings["novelty_loss"] = Backward(novelty.slice(0, offline).mean());
  const at::Tensor terminated = in.terminated.squeeze(1);
  const at::Tensor continued = 1 - terminated.slice(0, offline);
  const at::Tensor logits = continuation_(decisions.taken).squeeze(1);
  readings["continuation_loss"] =
      Backward(at::binary_cross_entropy_with_logits(logits.slice(0, offline), continued));
  const at::Tensor continues = at::cat({logits.detach().slice(0, 0, offline).sigmoid(), continued});

  // Each step costs 1, except for a success, which ends the episode.
  const at::Tensor costly_steps = at::where(terminated > 0, in.span_steps.squeeze(1) - 1,
                                            static_cast<double>(policy_.spec.skill_steps));
  const at::Tensor rewards = (costly_steps * std::log(kStepDiscount)).expm1() / (1 - kStepDiscount);

  const at::Tensor next =
      at::cat({policy_.StateFeatures(in.span_observations.slice(1, -policy_.spec.observation_size)),
               decisions.goals},
              1);
  const at::Tensor next_skills =
      SquashedGaussian(policy_.actor.Frozen()(next)).Draw(in.noise[1]).action;
  const Mlp chosen = targets_[0].Clone();
  for (int64_t i = 1; i < std::ssize(targets_); ++i)
    chosen.parameters().lerp_(targets_[i].parameters(), in.chosen_target[i]);
  return rewards + (settings_.supe.novelty_weight * novelty.detach()) +
         (settings_.supe.discount * continues * chosen(at::cat({next, next_skills}, 1)).squeeze(1));
}

at::Tensor SupeAgent::ActorLoss(const Inputs& in, const Decisions& decisions,
                                Readings& readings) const {
  const auto [skills, log_density] =
      policy_.Policy(decisions.states, decisions.goals).Draw(in.noise[2]);
  const Pull critic = Pull::Of(skills, [&](const at::Tensor& free) {
    const at::Tensor inputs = at::cat({decisions.states, decisions.goals, free}, 1);
    at::Tensor sum = at::zeros({}, inputs.options());
    for (const Mlp& network : critics_) sum = sum + network.Frozen()(inputs).mean();
    return sum / std::ssize(critics_);
  });
  const Pull bonus = bonus_.Guide(decisions.states, skills, critic, in.annealing, readings);
  const at::Tensor loss = temperature_.Loss(log_density) - SumOf({critic, bonus}, skills);
  readings.insert({{"actor_loss", loss.detach()},
                   {"actor_value", critic.value},
                   {"critic_pull", critic.Strength()},
                   {"entropy", -log_density.detach().mean()},
                   {"temperature", temperature_.value()}});
  return loss;
}

void SupeAgent::Learn(const Inputs& in) {
  const Decisions decisions = DecisionsOf(in);
  at::Tensor targets;
  sums_.Run({[&](Readings& own) { targets = Targets(in, decisions, own); },
             [&](Readings& own) { ActorLoss(in, decisions, own).backward(); }});
  std::vector<UpdateTask> tasks;
  bonus_.AddFitting(at::cat({decisions.states, decisions.skills}, 1), in.bonus_targets, tasks);
  for (const Mlp& critic : critics_) {
    tasks.emplace_back([&](Readings& own) {
      own["critic_loss"] = Backward(at::mse_loss(critic(decisions.taken).squeeze(1), targets));
    });
  }
  sums_.Run(tasks);
  adam_.Step(settings_.learning_rate);
  MoveEachTowards(targets_, critics_, settings_.supe.polyak);
  averaged_.actor.MoveTowards(policy_.actor, settings_.averaging);
}

NamedTensors SupeAgent::Tensors() const {
  NamedTensors tensors = PolicyTensors();
  tensors["log_temperature"] = temperature_.parameters();
  encoder_.Name(tensors);
  NameEach("critic", critics_, tensors);
  NameEach("target", targets_, tensors);
  continuation_.Name("continuation", tensors);
  novelty_.Name(tensors);
  NameEach("bonus", bonus_.heads(), tensors);
  skill_adam_.Name("adam.skills", tensors);
  adam_.Name("adam", tensors);
  return tensors;
}

}  // namespace empower
