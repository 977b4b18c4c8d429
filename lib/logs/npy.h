#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "lib/base/matrix.h"
#include "lib/base/status.h"
#include "lib/logs/array_reader.h"

namespace empower {

// Reads the header of a NumPy .npy file. Pickled objects are refused, never loaded.
absl::StatusOr<ArrayReader> OpenNpy(const ByteSource& source, const std::string& name);

// The bytes of an .npy file that come before the data of a row-major array. `type` is NumPy's
// description, such as "<f4".
std::string NpyHeader(std::string_view type, const std::vector<int64_t>& shape);

std::string EncodeNpy(const Matrix& matrix);

}  // namespace empower
