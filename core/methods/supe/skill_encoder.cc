#include "core/methods/supe/skill_encoder.h"

#include <ATen/ATen.h>
#include <c10/core/GradMode.h>

namespace empower {

SkillEncoder::SkillEncoder(const Supe& settings, const GoalNetwork& policy, TensorRng& rng)
    : kl_weight_(settings.kl_weight),
      gru_(policy.state_features() + policy.spec.action_size, settings.encoder_width, rng),
      head_({.inputs = 2 * settings.skill_steps * settings.encoder_width,
             .width = settings.encoder_width,
             .depth = 1,
             .outputs = 2 * settings.skill_size,
             .layer_norm = false},
            rng) {}

Gaussian SkillEncoder::Posterior(const Windows& windows) const {
  return Gaussian(head_(gru_(at::cat({windows.states, windows.actions}, 2))));
}

at::Tensor SkillEncoder::Draw(const Windows& windows, const at::Tensor& noise) const {
  const c10::NoGradGuard no_grad;
  return Posterior(windows).Draw(noise);
}

at::Tensor SkillEncoder::Loss(const Windows& windows, const SkillModel& skills,
                              const at::Tensor& noise, Diagnostics& diagnostics) const {
  const int64_t steps = windows.states.size(1);
  const Gaussian posterior = Posterior(windows);
  const at::Tensor z = posterior.Draw(noise).unsqueeze(1).expand({-1, steps, -1});
  const Gaussian decoded(skills.decoder(at::cat({windows.states, z}, 2).flatten(0, 1)));
  const at::Tensor real = at::arange(steps, noise.options()) < windows.lengths;
  const at::Tensor surprise =
      (decoded.Surprise(windows.actions.flatten(0, 1)) * real.flatten()).mean();
  const at::Tensor divergence =
      posterior.DivergenceFrom(Gaussian(skills.prior(windows.states.select(1, 0).contiguous())))
          .mean();
  diagnostics.insert(
      {{"skill_surprise", surprise.detach()}, {"skill_divergence", divergence.detach()}});
  return surprise + (kl_weight_ * divergence);
}

void SkillEncoder::Name(NamedTensors& tensors) const {
  tensors["encoder_gru"] = gru_.parameters();
  head_.Name("encoder_head", tensors);
}

}  // namespace empower
