#include "lib/nn/operations.h"

#include <ATen/TensorOperators.h>
#include <ATen/ops/bmm.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/softplus.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <atomic>

#include "lib/nn/kernels.h"
#include "lib/nn/runtime.h"

namespace empower {
namespace {

using kernels::Layout;
using torch::autograd::AutogradContext;
using torch::autograd::variable_list;

constexpr int64_t kProductRows = 256;

std::atomic<int> plain_requests = 0;

// c = a b for the last two dimensions, where either may be the transpose of a dense matrix.
at::Tensor Multiply(const at::Tensor& left, const at::Tensor& right) {
  const auto dense = [](const at::Tensor& x) {
    return x.is_contiguous() || x.mT().is_contiguous() ? x : x.contiguous();
  };
  const auto layout = [](const at::Tensor& x) {
    return x.is_contiguous() ? Layout::kAsStored : Layout::kTransposed;
  };
  const at::Tensor a = dense(left);
  const at::Tensor b = dense(right);
  const int64_t count = a.dim() == 3 ? a.size(0) : 1;
  const int64_t m = a.size(-2);
  const int64_t k = a.size(-1);
  const int64_t n = b.size(-1);
  TORCH_CHECK(b.size(-2) == k && b.numel() == count * k * n, "cannot multiply ", a.sizes(), " by ",
              b.sizes());
  const at::Tensor c = a.dim() == 3 ? at::empty({count, m, n}) : at::empty({m, n});
  // The rows of a transposed matrix do not lie together.
  const int64_t rows = a.is_contiguous() ? std::min(m, kProductRows) : m;
  ShareOut((m + rows - 1) / rows, [&](int64_t block) {
    for (int64_t i = 0, first = block * rows; i < count; ++i) {
      kernels::Multiply(a.const_data_ptr<float>() + (((i * m) + first) * k), layout(a),
                        b.const_data_ptr<float>() + (i * k * n), layout(b),
                        c.data_ptr<float>() + (((i * m) + first) * n), std::min(rows, m - first), k,
                        n);
    }
  });
  return c;
}

// NOLINTBEGIN(readability-identifier-naming): LibTorch looks these methods up by name.
struct InnerProductsFunction : torch::autograd::Function<InnerProductsFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& a, const at::Tensor& b) {
    context->save_for_backward({a, b});
    return Multiply(a, b.t());
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    const variable_list saved = context->get_saved_variables();
    return {Multiply(gradients[0], saved[1]), Multiply(gradients[0].t(), saved[0])};
  }
};

struct RowFunction : torch::autograd::Function<RowFunction> {
  static at::Tensor forward(AutogradContext* context, const at::Tensor& input,
                            kernels::RowKernel kernel) {
    const at::Tensor x = input.contiguous();
    const at::Tensor y = at::empty({x.size(0)});
    const at::Tensor slope = at::empty(x.sizes());
    kernel(x.const_data_ptr<float>(), x.size(0), x.size(1), y.data_ptr<float>(),
           slope.data_ptr<float>());
    context->save_for_backward({slope});
    return y;
  }

  static variable_list backward(AutogradContext* context, const variable_list& gradients) {
    return {context->get_saved_variables()[0] * gradients[0].unsqueeze(1), at::Tensor()};
  }
};
// NOLINTEND(readability-identifier-naming)

}  // namespace

bool UsesKernels(const at::Tensor& x) {
  return x.is_cpu() && x.scalar_type() == at::kFloat && x.numel() > 0 && plain_requests == 0;
}

WithoutKernels::WithoutKernels() { ++plain_requests; }
WithoutKernels::~WithoutKernels() { --plain_requests; }

at::Tensor InnerProducts(const at::Tensor& a, const at::Tensor& b) {
  return UsesKernels(a) ? InnerProductsFunction::apply(a, b) : at::mm(a, b.t());
}

at::Tensor Products(const at::Tensor& a, const at::Tensor& b) {
  return UsesKernels(a) ? Multiply(a, b) : at::bmm(a, b);
}

at::Tensor SumSoftplus(const at::Tensor& x) {
  return UsesKernels(x) ? RowFunction::apply(x, &kernels::SumSoftplus) : at::softplus(x).sum(1);
}

at::Tensor LogSumExp(const at::Tensor& x) {
  return UsesKernels(x) ? RowFunction::apply(x, &kernels::LogSumExp) : x.logsumexp(1);
}

at::Tensor SumExponentialLoss(const at::Tensor& x) {
  if (UsesKernels(x)) return RowFunction::apply(x, &kernels::SumExponentialLoss);
  // With c = min(x, 5), ℓ = e^c (1 − c) + (e^c − 1) x, and its derivative is the factor on x.
  const at::Tensor c = x.detach().clamp_max(5);
  const at::Tensor e = c.exp();
  return (e * (1 - c)).addcmul(e - 1, x).sum(1);
}

}  // namespace empower
