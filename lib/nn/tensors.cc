#include "lib/nn/tensors.h"

#include <ATen/ATen.h>
#include <ATen/CPUGeneratorImpl.h>
#include <absl/strings/str_join.h>

#include <cmath>
#include <utility>

namespace empower {

at::Tensor View(std::span<const float> values, int64_t columns) {
  return at::from_blob(const_cast<float*>(values.data()), {std::ssize(values) / columns, columns});
}

std::vector<float> ToVector(const at::Tensor& tensor) {
  const at::Tensor dense = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  const auto* first = dense.const_data_ptr<float>();
  return {first, first + dense.numel()};
}

at::Tensor Columns(const at::Tensor& rows, const std::vector<int64_t>& columns) {
  std::vector<at::Tensor> runs;
  for (size_t first = 0, end = 1; first < columns.size(); ++end) {
    if (end < columns.size() && columns[end] == columns[end - 1] + 1) continue;
    runs.push_back(rows.slice(1, columns[std::exchange(first, end)], columns[end - 1] + 1));
  }
  return runs.size() == 1 ? runs[0] : at::cat(runs, 1);
}

at::Tensor InBlocks(const at::Tensor& rows, int64_t size,
                    const std::function<at::Tensor(const at::Tensor&)>& map) {
  std::vector<at::Tensor> blocks = rows.split(size);
  for (at::Tensor& block : blocks) block = map(block);
  return blocks.size() == 1 ? blocks[0] : at::cat(blocks);
}

void SaveTensors(const NamedTensors& tensors, TensorFile& file) {
  for (const auto& [name, tensor] : tensors) {
    file.arrays[name] = {.shape = tensor.sizes().vec(), .values = ToVector(tensor)};
  }
}

absl::Status RestoreTensors(const TensorFile& file, const NamedTensors& tensors) {
  for (const auto& [name, tensor] : tensors) {
    const auto array = file.arrays.find(name);
    if (array == file.arrays.end() || array->second.shape != tensor.sizes()) {
      return Invalid("expected an array '", name, "' of shape [",
                     absl::StrJoin(tensor.sizes(), ", "), "]");
    }
    const at::Tensor values = View(array->second.values, 1);
    if (!std::isfinite((0 * values).sum().item<float>()))
      return Invalid("'", name, "' is not finite");
    tensor.detach().copy_(values.view(tensor.sizes()));
  }
  return absl::OkStatus();
}

TensorRng::TensorRng(uint64_t seed, at::Device device)
    : generator_(at::detail::createCPUGenerator(seed)), device_(device) {}

at::Tensor TensorRng::Normal(at::IntArrayRef shape) {
  return at::randn(shape, generator_).to(device_);
}

at::Tensor TensorRng::Uniform(at::IntArrayRef shape) {
  return at::rand(shape, generator_).to(device_);
}

at::Tensor TensorRng::Below(int64_t count, at::IntArrayRef shape) {
  return at::randint(count, shape, generator_, at::kLong).to(device_);
}

at::Tensor TensorRng::Permutation(int64_t count) {
  return at::randperm(count, generator_, at::kLong).to(device_);
}

}  // namespace empower
