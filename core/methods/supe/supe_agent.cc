#include "core/methods/supe/supe_agent.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>

#include "lib/nn/operations.h"

namespace empower {
namespace {

constexpr double kStepDiscount = 0.99;
constexpr double kFirstTemperature = 0.05;

MlpShape ValueShape(const GoalNetwork& policy) {
  return {.inputs = policy.state_features() + policy.goal_features() + policy.spec.skill_size,
          .width = policy.spec.width,
          .depth = policy.spec.depth,
          .outputs = 1};
}

}  // namespace

// The rows as choices of a skill. Offline rows come first.
struct SupeAgent::Decisions {
  at::Tensor states;
  at::Tensor goals;
  at::Tensor skills;
  at::Tensor taken;  // Those three, side by side.
  int64_t offline_rows;
};

SupeAgent::SupeAgent(const LearnerSettings& settings, const LearningProblem& problem,
                     TensorRng& rng)
    : Agent(settings, problem, rng),
      supe_(settings.of<Supe>()),
      skills_(policy_.skills.value()),  // NOLINT(bugprone-unchecked-optional-access)
      encoder_(supe_, policy_, rng),
      critics_(Ensemble(supe_.critics, ValueShape(policy_), rng)),
      targets_(Clones(critics_)),
      continuation_(ValueShape(policy_), rng),
      novelty_({.inputs = policy_.state_features() + supe_.skill_size,
                .width = supe_.novelty_width,
                .depth = 3,
                .outputs = supe_.novelty_width,
                .layer_norm = false},
               rng),
      bonus_(settings.bonus, policy_.state_features() + supe_.skill_size, rng),
      temperature_(kFirstTemperature,
                   settings.target_entropy * static_cast<double>(supe_.skill_size), rng.device()),
      skill_adam_(WithParametersOf(encoder_.Parameters(), {{skills_.prior, skills_.decoder}})),
      adam_(WithParametersOf(
          {temperature_.parameters()},
          {{policy_.actor, continuation_, novelty_.predictor}, critics_, bonus_.heads()})),
      pretraining_runner_(rng.device()),
      runner_(rng.device()) {}

void SupeAgent::Update(const AgentBatch& batch, UpdateInfo update, TrainingThreads& threads) {
  const bool was_pretraining = std::exchange(pretraining_, update.progress == 0);
  if (was_pretraining && !pretraining_) diagnostics_ = {};  // Each phase has its own.
  // Goals come from online rows, which replay has none of until a first step has arrived.
  if (!pretraining_ && !batch.has_online_rows()) return;
  diagnostics_.Begin(!UsesKernels(temperature_.parameters()));
  TensorRng rng(update.seed);
  NamedTensors in = batch.fields;
  const at::Tensor noise = rng.Normal({3, in.at("actions").size(0), supe_.skill_size});
  const at::Tensor is_chosen = at::arange(supe_.critics) == rng.Below(supe_.critics, {1});
  in.insert({{"encoder_noise", noise[0]},
             {"next_noise", noise[1]},
             {"actor_noise", noise[2]},
             {"annealing", bonus_.Annealing(update.progress)},
             {"chosen_target", is_chosen.to(at::kFloat)}});
  if (pretraining_) {
    pretraining_runner_.Run(in, threads, std::bind_front(&SupeAgent::Pretrain, this));
  } else {
    runner_.Run(in, threads, std::bind_front(&SupeAgent::Learn, this));
  }
}

// Of the first `rows` rows.
Windows SupeAgent::WindowsOf(const NamedTensors& in, int64_t rows) const {
  const PolicySpec& spec = policy_.spec;
  const at::Tensor observations =
      at::cat(
          {in.at("observations"), in.at("span_observations").slice(1, 0, -spec.observation_size)},
          1)
          .slice(0, 0, rows);
  return {.states = policy_.StateFeatures(observations.view({-1, spec.observation_size}))
                        .view({rows, spec.skill_steps, -1}),
          .actions = in.at("span_actions").slice(0, 0, rows).view({rows, spec.skill_steps, -1}),
          .lengths = in.at("span_steps").slice(0, 0, rows)};
}

void SupeAgent::Pretrain(const NamedTensors& in) {
  const int64_t rows = std::min(supe_.pretraining_rows, in.at("observations").size(0));
  diagnostics_.Run({[&](Diagnostics& own) {
    encoder_.Loss(WindowsOf(in, rows), skills_, in.at("encoder_noise").slice(0, 0, rows), own)
        .backward();
  }});
  skill_adam_.Step(settings_.learning_rate);
}

// An online row has the goal and skill of its intent. An offline row borrows the goal of an online
// one, which is a random goal of the task, and gets its skill from the encoder.
SupeAgent::Decisions SupeAgent::DecisionsOf(const NamedTensors& in) const {
  const int64_t online = settings_.online_rows();
  const int64_t offline = in.at("observations").size(0) - online;
  const int64_t goal_size = std::ssize(policy_.spec.goal_columns);
  const at::Tensor intents = in.at("intents").slice(0, offline).nan_to_num();
  // The online goals, tiled over the whole batch so that each online row has its own.
  const at::Tensor goals = intents.slice(1, 0, goal_size)
                               .repeat({(offline / online) + 2, 1})
                               .slice(0, -(offline + online));
  const at::Tensor encoded =
      encoder_.Draw(WindowsOf(in, offline), in.at("encoder_noise").slice(0, 0, offline));
  Decisions decisions{.states = policy_.StateFeatures(in.at("observations")),
                      .goals = policy_.GoalFeatures(goals),
                      .skills = at::cat({encoded.tanh(), intents.slice(1, goal_size)}),
                      .offline_rows = offline};
  decisions.taken = at::cat({decisions.states, decisions.goals, decisions.skills}, 1);
  return decisions;
}

at::Tensor SupeAgent::Targets(const NamedTensors& in, const Decisions& decisions,
                              Diagnostics& diagnostics) const {
  const int64_t offline = decisions.offline_rows;
  const at::Tensor novelty = novelty_.Error(at::cat({decisions.states, decisions.skills}, 1));
  diagnostics["novelty_loss"] = Backward(novelty.slice(0, offline).mean());
  const at::Tensor terminated = in.at("terminated").squeeze(1);
  const at::Tensor continued = 1 - terminated.slice(0, offline);
  const at::Tensor logits = continuation_(decisions.taken).squeeze(1);
  diagnostics["continuation_loss"] =
      Backward(at::binary_cross_entropy_with_logits(logits.slice(0, offline), continued));
  const at::Tensor continues = at::cat({logits.detach().slice(0, 0, offline).sigmoid(), continued});

  // Each step costs 1, except for a success, which ends the episode.
  const at::Tensor costly_steps = at::where(terminated > 0, in.at("span_steps").squeeze(1) - 1,
                                            static_cast<double>(policy_.spec.skill_steps));
  const at::Tensor rewards = (costly_steps * std::log(kStepDiscount)).expm1() / (1 - kStepDiscount);

  const at::Tensor next = at::cat(
      {policy_.StateFeatures(in.at("span_observations").slice(1, -policy_.spec.observation_size)),
       decisions.goals},
      1);
  const at::Tensor next_skills =
      SquashedGaussian(policy_.actor.Frozen()(next)).Draw(in.at("next_noise")).action;
  // Picks one target critic without a branch, which a CUDA graph could not record.
  const Mlp chosen = targets_[0].Clone();
  for (int64_t i = 1; i < std::ssize(targets_); ++i)
    chosen.parameters().lerp_(targets_[i].parameters(), in.at("chosen_target")[i]);
  return rewards + (supe_.novelty_weight * novelty.detach()) +
         (supe_.discount * continues * chosen(at::cat({next, next_skills}, 1)).squeeze(1));
}

at::Tensor SupeAgent::ActorLoss(const NamedTensors& in, const Decisions& decisions,
                                Diagnostics& diagnostics) const {
  const auto [skills, log_density] =
      policy_.Policy(decisions.states, decisions.goals).Draw(in.at("actor_noise"));
  const ObjectiveTerm critic = ObjectiveTerm::Of(skills, [&](const at::Tensor& free) {
    const at::Tensor inputs = at::cat({decisions.states, decisions.goals, free}, 1);
    at::Tensor sum = at::zeros({}, inputs.options());
    for (const Mlp& network : critics_) sum = sum + network.Frozen()(inputs).mean();
    return sum / std::ssize(critics_);
  });
  const ObjectiveTerm bonus =
      bonus_.Guide(decisions.states, skills, critic, in.at("annealing"), diagnostics);
  const at::Tensor loss = temperature_.Loss(log_density) - SumOf({critic, bonus}, skills);
  diagnostics.insert({{"actor_loss", loss.detach()},
                      {"actor_value", critic.value},
                      {"critic_pull", critic.GradientNorm()},
                      {"entropy", -log_density.detach().mean()},
                      {"temperature", temperature_.value()}});
  return loss;
}

void SupeAgent::Learn(const NamedTensors& in) {
  const Decisions decisions = DecisionsOf(in);
  at::Tensor targets;
  diagnostics_.Run({[&](Diagnostics& own) { targets = Targets(in, decisions, own); },
                    [&](Diagnostics& own) { ActorLoss(in, decisions, own).backward(); }});
  std::vector<UpdateTask> tasks;
  bonus_.AddFitting(at::cat({decisions.states, decisions.skills}, 1), in.at("bonus_targets"),
                    tasks);
  for (const Mlp& critic : critics_) {
    tasks.emplace_back([&](Diagnostics& own) {
      own["critic_loss"] = Backward(at::mse_loss(critic(decisions.taken).squeeze(1), targets));
    });
  }
  diagnostics_.Run(tasks);
  adam_.Step(settings_.learning_rate);
  MoveEachTowards(targets_, critics_, supe_.polyak);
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
