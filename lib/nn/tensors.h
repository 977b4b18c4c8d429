#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/data/tensor_file.h"

namespace empower {

// [rows, columns] over the caller's memory, which must outlive the tensor and is not to be written.
at::Tensor View(std::span<const float> values, int64_t columns);
inline at::Tensor View(const Matrix& matrix) { return View(matrix.values, matrix.columns); }

// A tensor's values in row-major order.
std::vector<float> ToVector(const at::Tensor& tensor);

// The chosen columns, at least one, of a [rows, columns] tensor; perhaps a view. It needs no index
// on the device.
at::Tensor Columns(const at::Tensor& rows, const std::vector<int64_t>& columns);

// Maps up to `size` rows at a time, which bounds the memory that it takes, and joins the results.
at::Tensor InBlocks(const at::Tensor& rows, int64_t size,
                    const std::function<at::Tensor(const at::Tensor&)>& map);

// Adds a scalar loss's gradients to its parameters, and returns its value.
inline at::Tensor Backward(const at::Tensor& loss) {
  loss.backward();
  return loss.detach();
}

// Such as the inputs of a step, or views of an object's state, through which it is saved and
// restored.
using NamedTensors = std::map<std::string, at::Tensor>;

void SaveTensors(const NamedTensors& tensors, TensorFile& file);
// Copies the file's arrays into `tensors`. One that is missing, misshapen or not finite is an
// error, after which `tensors` may be partly overwritten.
absl::Status RestoreTensors(const TensorFile& file, const NamedTensors& tensors);

// Seeded random tensors, drawn on the CPU so that every device sees the same ones.
class TensorRng {
 public:
  explicit TensorRng(uint64_t seed, at::Device device = at::kCPU);

  at::Tensor Normal(at::IntArrayRef shape);
  // In [0, 1).
  at::Tensor Uniform(at::IntArrayRef shape);
  // In [0, count).
  at::Tensor Below(int64_t count, at::IntArrayRef shape);
  at::Tensor Permutation(int64_t count);

  at::Device device() const { return device_; }

 private:
  at::Generator generator_;
  at::Device device_;
};

}  // namespace empower
