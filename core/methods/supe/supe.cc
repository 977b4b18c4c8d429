#include "core/methods/supe/supe.h"

#include <ATen/ATen.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/methods/agent.h"
#include "core/methods/bonus/bonus.h"
#include "core/methods/novelty.h"
#include "core/methods/supe/skill_encoder.h"
#include "lib/nn/adam.h"
#include "lib/nn/operations.h"
#include "lib/nn/step_runner.h"

namespace empower {
namespace {

constexpr double kStepDiscount = 0.99;

MlpShape ValueShape(const GoalNetwork& policy) {
  return {.inputs = policy.state_features() + policy.goal_features() + policy.spec.skill_size,
          .width = policy.spec.width,
          .depth = policy.spec.depth,
          .outputs = 1};
}

class SupeAgent final : public Agent {
 public:
  SupeAgent(const LearnerSettings& settings, const LearningProblem& problem, TensorRng& rng)
      : Agent(settings, problem, settings.of<Supe>().temperature, rng),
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
        skill_adam_(WithParametersOf(encoder_.Parameters(), {{skills_.prior, skills_.decoder}})),
        adam_(WithParametersOf(
            {temperature_.parameters()},
            {{policy_.actor, continuation_, novelty_.predictor}, critics_, bonus_.heads()})),
        pretraining_runner_(rng.device()),
        runner_(rng.device()) {}

  void Update(const AgentBatch& batch, UpdateInfo update, TrainingThreads& threads) override {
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

  NamedTensors Tensors() const override {
    NamedTensors tensors = PolicyTensors();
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

 private:
  // The rows as choices of a skill. Offline rows come first.
  struct Decisions {
    at::Tensor states;
    at::Tensor goals;
    at::Tensor skills;
    at::Tensor taken;  // Those three, side by side.
    int64_t offline_rows;
  };

  // Of the first `rows` rows.
  Windows WindowsOf(const NamedTensors& in, int64_t rows) const {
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

  void Pretrain(const NamedTensors& in) {
    const int64_t rows = std::min(supe_.pretraining_rows, in.at("observations").size(0));
    diagnostics_.Run({[&](Diagnostics& own) {
      encoder_.Loss(WindowsOf(in, rows), skills_, in.at("encoder_noise").slice(0, 0, rows), own)
          .backward();
    }});
    skill_adam_.Step(settings_.learning_rate);
  }

  // An online row has the goal and skill of its intent. An offline row borrows the goal of an
  // online one, which is a random goal of the task, and gets its skill from the encoder.
  Decisions DecisionsOf(const NamedTensors& in) const {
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

  // r + w e(s, u) + γ c Q̄(s′, g, u′) with one target critic, for novelty e and continuation c. It
  // also finds the gradients that fit e and c to the online rows.
  at::Tensor Targets(const NamedTensors& in, const Decisions& decisions,
                     Diagnostics& diagnostics) const {
    const int64_t offline = decisions.offline_rows;
    const at::Tensor novelty = novelty_.Error(at::cat({decisions.states, decisions.skills}, 1));
    diagnostics["novelty_loss"] = Backward(novelty.slice(0, offline).mean());
    const at::Tensor terminated = in.at("terminated").squeeze(1);
    const at::Tensor continued = 1 - terminated.slice(0, offline);
    const at::Tensor logits = continuation_(decisions.taken).squeeze(1);
    diagnostics["continuation_loss"] =
        Backward(at::binary_cross_entropy_with_logits(logits.slice(0, offline), continued));
    const at::Tensor continues =
        at::cat({logits.detach().slice(0, 0, offline).sigmoid(), continued});

    // Each step costs 1, except for a success, which ends the episode.
    const at::Tensor costly_steps = at::where(terminated > 0, in.at("span_steps").squeeze(1) - 1,
                                              static_cast<double>(policy_.spec.skill_steps));
    const at::Tensor rewards =
        (costly_steps * std::log(kStepDiscount)).expm1() / (1 - kStepDiscount);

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

  // mean [ α log π(u | s, g) − mean Q(s, g, u) − β min B(s, u) ],  u ~ π(s, g).
  at::Tensor ChoiceLoss(const NamedTensors& in, const Decisions& decisions,
                        Diagnostics& diagnostics) const {
    const auto draw = policy_.Policy(decisions.states, decisions.goals).Draw(in.at("actor_noise"));
    const ObjectiveTerm critic = ObjectiveTerm::Of(draw.action, [&](const at::Tensor& free) {
      const at::Tensor inputs = at::cat({decisions.states, decisions.goals, free}, 1);
      at::Tensor sum = at::zeros({}, inputs.options());
      for (const Mlp& network : critics_) sum = sum + network.Frozen()(inputs).mean();
      return sum / std::ssize(critics_);
    });
    const ObjectiveTerm bonus =
        bonus_.Guide(decisions.states, draw.action, critic, in.at("annealing"), diagnostics);
    return ActorLoss(draw, {critic, bonus}, diagnostics);
  }

  void Learn(const NamedTensors& in) {
    const Decisions decisions = DecisionsOf(in);
    at::Tensor targets;
    diagnostics_.Run({[&](Diagnostics& own) { targets = Targets(in, decisions, own); },
                      [&](Diagnostics& own) { ChoiceLoss(in, decisions, own).backward(); }});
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

  Supe supe_;
  SkillModel skills_;  // The policy's.
  SkillEncoder encoder_;
  std::vector<Mlp> critics_;
  std::vector<Mlp> targets_;
  Mlp continuation_;  // The logit of an episode's going on after (s, g, u).
  Novelty novelty_;
  Bonus bonus_;
  Adam skill_adam_;
  Adam adam_;
  StepRunner pretraining_runner_;
  StepRunner runner_;
  bool pretraining_ = true;
};

}  // namespace

void Supe::Bind(SettingsTable& table) {
  table.Add("supe.skill_size", skill_size, {1, 256}, "values in a skill");
  table.Add("supe.skill_steps", skill_steps, {1, 64}, "steps for which a skill is held");
  table.Add("supe.pretraining_updates", pretraining_updates, {1, 1e10},
            "updates of the skills, in place of run.offline_updates");
  table.Add("supe.pretraining_rows", pretraining_rows, {1, 8192},
            "windows in each, up to learner.batch_size");
  table.Add("supe.encoder_width", encoder_width, {2, 2048}, "units of the GRU in each direction");
  table.Add("supe.prior_steps", prior_steps, {0, 1e10},
            "steps with skills from the prior, in place of run.warmup_steps");
  table.Add("supe.width", width, {2, 2048},
            "units in each hidden layer, in place of learner.width");
  table.Add("supe.critics", critics, {1, 32}, "critics; a random one gives each target");
  table.Add("supe.discount", discount, {0.01, 0.9999}, "γ for each skill");
  table.Add("supe.polyak", polyak, {1e-6, 1}, "rate of the critics' targets");
  table.AddUnlisted("supe.kl_weight", kl_weight, {0, 1000});
  table.AddUnlisted("supe.temperature", temperature, {1e-6, 100});
  table.Add("supe.novelty_weight", novelty_weight, {0, 1000}, "factor on RND's error in rewards");
  table.Add("supe.novelty_width", novelty_width, {2, 2048}, "units in each layer of its networks");
}

absl::Status Supe::Validate(const LearnerSettings& learner, double skill_share) const {
  if (skill_share > 0)
    return Invalid("supe learns only from its own skills, so actor.skill_share must be 0");
  return learner.CheckBatchesAreMixed();
}

void Supe::OverrideWarmUp(WarmUp& warm_up) const {
  warm_up = {.offline_updates = pretraining_updates, .env_steps = prior_steps};
}

void Supe::OverridePolicy(PolicySpec& policy) const {
  policy.width = width;
  policy.skill_size = skill_size;
  policy.skill_steps = skill_steps;
}

void Supe::RequestFields(const LearnerSettings& /*learner*/, const PolicySpec& policy,
                         BatchPlan& plan) const {
  plan.span = skill_steps;
  plan.intent_size = policy.intent_size();
}

std::unique_ptr<Agent> Supe::NewAgent(const LearnerSettings& learner,
                                      const LearningProblem& problem, TensorRng rng) const {
  return std::make_unique<SupeAgent>(learner, problem, rng);
}

}  // namespace empower
