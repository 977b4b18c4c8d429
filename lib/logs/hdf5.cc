#include "lib/logs/hdf5.h"

#include <algorithm>
#include <array>
#include <highfive/highfive.hpp>
#include <ranges>

namespace empower {
namespace {

// Runs HighFive calls, which report errors by exception.
template <typename Body>
auto Attempt(const Body& body) -> decltype(body()) {
  const HighFive::SilenceHDF5 no_printing;
  try {
    return body();
  } catch (const HighFive::Exception& error) {
    return Invalid("cannot read it as HDF5: ", error.what());
  }
}

// NumPy's name for a type, or "" if it is not a number. h5py stores booleans as an enumeration.
std::string NumpyType(const HighFive::DataType& type) {
  const H5T_class_t kind = H5Tget_class(type.getId());
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM) return "";
  const char* letter = "f";
  if (kind != H5T_FLOAT) letter = H5Tget_sign(type.getId()) == H5T_SGN_NONE ? "u" : "i";
  return absl::StrCat(H5Tget_order(type.getId()) == H5T_ORDER_BE ? ">" : "<", letter,
                      type.getSize());
}

// HDF5 makes up the rows that were never written, so a tiny file can claim any size.
absl::Status CheckStored(const HighFive::DataSet& dataset) {
  constexpr double kHarmlessBytes = 1 << 26;
  auto claimed = static_cast<double>(dataset.getDataType().getSize());
  for (const size_t size : dataset.getDimensions()) claimed *= static_cast<double>(size);
  const auto stored = static_cast<double>(H5Dget_storage_size(dataset.getId()));
  if (claimed <= std::max(kHarmlessBytes, stored * kMaxCompressionRatio) ||
      H5Pget_layout(dataset.getCreatePropertyList().getId()) == H5D_VIRTUAL) {
    return absl::OkStatus();
  }
  return Invalid("it claims ", claimed, " bytes, over the limit of what its ", stored,
                 " stored bytes can hold");
}

// h5py brings filters of its own, such as LZF.
absl::Status CheckFilters(const HighFive::DataSet& dataset) {
  const auto properties = dataset.getCreatePropertyList();
  for (int i = 0; i < H5Pget_nfilters(properties.getId()); ++i) {
    std::array<char, 64> name{};
    const H5Z_filter_t filter = H5Pget_filter2(properties.getId(), i, nullptr, nullptr, nullptr,
                                               name.size() - 1, name.data(), nullptr);
    if (H5Zfilter_avail(filter) > 0) continue;
    return Invalid("its compression '", name.data(), "' (filter ", filter,
                   ") is not read; save it with gzip or none");
  }
  return absl::OkStatus();
}

class Hdf5File final : public ArrayFile {
 public:
  explicit Hdf5File(const fs::path& path) : file_(path, HighFive::File::ReadOnly) {
    const auto visit = [](hid_t, const char* name, const H5O_info2_t* info, void* keys) {
      if (info->type == H5O_TYPE_DATASET) {
        static_cast<std::vector<std::string>*>(keys)->emplace_back(name);
      }
      return herr_t{0};
    };
    if (H5Ovisit3(file_.getId(), H5_INDEX_NAME, H5_ITER_INC, visit, &keys_, H5O_INFO_BASIC) < 0) {
      throw HighFive::FileException("its list of datasets is damaged");
    }
  }

  std::vector<std::string> Keys() const override { return keys_; }

  absl::StatusOr<ArrayReader> OpenArray(const std::string& key) const override {
    const std::string name = absl::StrCat(file_.getName(), ": ", key);
    ArrayLayout layout;
    ASSIGN_OR_RETURN(ByteSource source,
                     Within(name, Attempt([&] { return SourceOf(key, layout); })));
    return ArrayReader::Open(std::move(layout), std::move(source), name);
  }

 private:
  absl::StatusOr<ByteSource> SourceOf(const std::string& key, ArrayLayout& layout) const {
    // Large enough that reading by blocks of rows decompresses each chunk once.
    HighFive::DataSetAccessProps access;
    access.add(HighFive::Caching(/*numSlots=*/10'007, /*cacheSize=*/size_t{256} << 20));
    const HighFive::DataSet dataset = file_.getDataSet(key, access);
    const std::vector<size_t> shape = dataset.getDimensions();
    layout = {.type = NumpyType(dataset.getDataType()), .shape = {shape.begin(), shape.end()}};
    RETURN_IF_ERROR(CheckStored(dataset));
    const size_t row_bytes = std::ranges::fold_left(
        shape | std::views::drop(1), dataset.getDataType().getSize(), std::multiplies());
    // HDF5 reads whole rows. An unknown filter matters only for an array that is read.
    const auto read = [=, filters = CheckFilters(dataset)](int64_t offset, std::span<char> buffer) {
      if (shape.empty()) return Invalid("it is a single value, not an array");
      if (!filters.ok() || buffer.empty()) return filters;
      const size_t skipped = offset % row_bytes;
      std::vector<size_t> first(shape.size());
      std::vector<size_t> count = shape;
      first[0] = offset / row_bytes;
      count[0] = (skipped + buffer.size() + row_bytes - 1) / row_bytes;
      return Attempt([&] {
        std::string rows(count[0] * row_bytes, '\0');
        dataset.select(first, count).read_raw(rows.data(), dataset.getDataType());
        rows.copy(buffer.data(), buffer.size(), skipped);
        return absl::OkStatus();
      });
    };
    return ByteSource{.size = static_cast<int64_t>((shape.empty() ? 1 : shape[0]) * row_bytes),
                      .read = read};
  }

  HighFive::File file_;
  std::vector<std::string> keys_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<ArrayFile>> OpenHdf5(const fs::path& path) {
  RETURN_IF_ERROR(ByteSource::OfFile(path).status());  // Its errors are plainer than HDF5's.
  return Within(path.string(), Attempt([&]() -> absl::StatusOr<std::unique_ptr<ArrayFile>> {
                  return std::make_unique<Hdf5File>(path);
                }));
}

}  // namespace empower
