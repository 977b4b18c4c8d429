#include "core/estimator/cells/skill_training.h"

#include <ATen/ATen.h>

#include "core/estimator/cells/segments.h"

namespace empower {
namespace {

// The rewards already rank the cells, so the critic need not look far, and is the more precise.
constexpr double kCriticDiscount = 0.9;
constexpr double kCriticPolyak = 0.1;
// The lengths of two fits, in that of the effects'.
constexpr int64_t kMoveFits = 2;
constexpr int64_t kCriticFits = 2;
constexpr double kTieTolerance = 0.1;  // Of the mean deviation of a state's values.
constexpr int64_t kSampleRows = 2048;

at::Tensor Sample(const Fitting& fitting, const at::Tensor& all) {
  return all.index_select(0,
                          TrainingLog::Draw(fitting.log.training_rows, kSampleRows, fitting.rng));
}

at::Tensor FineFeaturesOf(const Fitting& fitting, const SkillSet& skills, const at::Tensor& rows) {
  return skills.FineFeatures(skills.Features(fitting.log.observations.index_select(0, rows)));
}

// Only the nearest move learns from an action, so the moves share out what the log does in a state.
void FitMoves(const Fitting& fitting, SkillSet& skills) {
  const TrainingLog& log = fitting.log;
  if (!skills.code.discrete()) {
    const at::Tensor actions = skills.code.Encode(Sample(fitting, log.actions));
    const at::Tensor centres = Cluster(actions, skills.move_count(), fitting.rng).first;
    skills.anchors.slice(0, 0, centres.size(0)).copy_((centres - actions.mean(0)) / 2);
  }
  fitting.Regress(
      skills.move_network, kMoveFits * fitting.settings.behaviour_updates,
      [&](const at::Tensor& rows) {
        const at::Tensor actions = skills.code.Encode(log.actions.index_select(0, rows));
        const SkillSet::Moves moves = skills.MovesIn(FineFeaturesOf(fitting, skills, rows));
        if (skills.code.discrete()) return at::cross_entropy_loss(moves.logits, actions);
        const at::Tensor gaps = moves.actions - actions.unsqueeze(1);
        const auto [errors, nearest] = (gaps * gaps).sum(2).min(1);
        return errors.mean() + at::mse_loss(moves.usual, actions) * actions.size(1) +
               0.05 * at::cross_entropy_loss(moves.logits, nearest);
      });
}

// The loss is each lag's distance, not its square, so that standing still is fitted precisely.
void FitEffects(const Fitting& fitting, bool control, SkillSet& skills) {
  const FutureCells& cells = skills.cells;
  at::Tensor basis = at::eye(std::min(cells.centres.size(1), kMostEffectCoordinates));
  if (cells.centres.size(1) > kMostEffectCoordinates) {
    const at::Tensor places = cells.Places(Sample(fitting, fitting.log.observations));
    basis = std::get<2>(at::linalg_svd(places, false)).slice(0, 0, kMostEffectCoordinates).t();
  }
  const Displacements motion(fitting, [&](const at::Tensor& observations) {
    return cells.Places(observations).mm(basis);
  });
  fitting.Regress(
      skills.effect_network, fitting.settings.behaviour_updates, [&](const at::Tensor& rows) {
        const at::Tensor inputs =
            at::cat({FineFeaturesOf(fitting, skills, rows),
                     skills.code.Encode(fitting.log.actions.index_select(0, rows))},
                    1);
        const at::Tensor gaps = SkillSet::Gated(skills.effect_network(inputs)) - motion(rows);
        return ((gaps * gaps).view({rows.size(0), std::ssize(kLags), -1}).mean(2) + 1e-4)
            .sqrt()
            .mean();
      });
  skills.landing.slice(0, -basis.size(1)).copy_(basis.t());
  skills.landing /= motion.scale().unsqueeze(1);
  const at::Tensor effects = skills.OptionsIn(Sample(fitting, fitting.log.observations))
                                 .effects.slice(2, 0, skills.effect_size());
  const at::Tensor by_lag =
      effects.square().flatten(0, 1).mean(0).view({std::ssize(kLags), -1}).mean(1);
  skills.effect_scale.copy_((by_lag.max() + 1e-8).rsqrt() * (control ? 1 : 0));
}

// q_z(s, a) ← (1 − γ) r_z(s′) + γ max over moves m of q̄_z(s′, m), where a dead end lasts for ever.
void FitCritic(const Fitting& fitting, const at::Tensor& rewards, SkillSet& skills) {
  const int64_t batch_rows = fitting.settings.batch_size;
  Mlp target = skills.critic.Clone();
  Segments round;
  fitting.Minimise(
      skills.critic, kCriticFits * fitting.settings.behaviour_updates, [&](int64_t update) {
        if (update % Segments::kRoundUpdates == 0)
          round = Segments::Round(batch_rows, fitting.log, skills, false, fitting.rng);
        target.MoveTowards(skills.critic, kCriticPolyak);
        const Segments batch = round.Batch(batch_rows, fitting.rng);
        const at::Tensor later =
            target.WithEach(Segments::Next(batch.context), Segments::Next(batch.effects)).amax(1);
        const at::Tensor wanted =
            at::lerp(Segments::Now(batch.arrival).mm(rewards.t()), later,
                     kCriticDiscount * Segments::Now(batch.goes_on).unsqueeze(1));
        const at::Tensor gaps =
            skills.critic(Segments::Now(at::cat({batch.context, batch.own_effect}, 2))) - wanted;
        return (gaps * gaps * Segments::Now(batch.usable).unsqueeze(1)).mean();
      });
  const Options options = skills.OptionsIn(Sample(fitting, fitting.log.observations));
  const at::Tensor values = skills.critic.WithEach(options.context, options.effects);
  skills.tie_tolerance.copy_((kTieTolerance * values.std(1, /*unbiased=*/false).mean()) + 1e-5);
}

}  // namespace

int64_t SkillUpdates(const EstimatorSettings& settings) {
  return (kMoveFits + 1 + kCriticFits) * settings.behaviour_updates;
}

void FitSkills(const Fitting& fitting, const CellGraph& graph, bool control, SkillSet& skills) {
  FitMoves(fitting, skills);
  FitEffects(fitting, control, skills);
  FitCritic(fitting, graph.SkillRewards(fitting.settings.skills, fitting.rng), skills);
}

}  // namespace empower
