#include "core/methods/bonus/bonus_settings.h"

namespace empower {

void BonusSettings::Bind(SettingsTable& table) {
  table.Add("learner.bonus_weight", weight, {0, 1000},
            "β; 0 turns the bonus off, and auto follows bonus_pull");
  table.Add("learner.bonus_pull", pull, {0, 100},
            "for auto: its pull on the action, as a share of the critic's");
  table.Add("learner.bonus_annealing", annealing, {0, 1},
            "share of the online updates after which β has fallen to 0; 0 keeps it");
  table.Add("learner.bonus_form", form, {"episode", "window", "reward"},
            "episode or window (their maximum), or reward (at every step)");
  table.Add("learner.bonus_steps", steps, {2, 10'000}, "the window, or the reward's horizon");
  table.Add("learner.bonus_source", source, {"empowerment", "shuffled", "origin"},
            "empowerment, or a control: shuffled or origin");
  table.Add("learner.bonus_heads", heads, {1, 8}, "bonus networks; the actor uses the lowest");
  table.Add("learner.bonus_width", width, {2, 2048}, "units in each of their hidden layers");
  table.Add("learner.bonus_depth", depth, {1, 8}, "their hidden layers");
}

void BonusSettings::RequestFields(BatchPlan& plan) const {
  if (form == "window") plan.bonus_form = BonusForm::kWindow;
  if (form == "reward") plan.bonus_form = BonusForm::kReward;
  if (source == "shuffled") plan.bonus_source = BonusSource::kShuffled;
  if (source == "origin") plan.bonus_source = BonusSource::kOrigin;
  plan.bonus_steps = steps;
}

}  // namespace empower
