#include "lib/data/load.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>

#include <algorithm>
#include <memory>

#include "lib/base/names.h"
#include "lib/data/array_log.h"
#include "lib/data/csv_log.h"
#include "lib/data/episodes.h"
#include "lib/data/hdf5.h"
#include "lib/data/minari.h"
#include "lib/data/npy.h"
#include "lib/data/npz.h"
#include "lib/data/ogbench_files.h"
#include "lib/data/roles.h"

namespace empower {
namespace {

bool HasExtension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::contains(extensions, absl::AsciiStrToLower(path.extension().string()));
}

bool IsCsv(const fs::path& path) { return HasExtension(path, {".csv", ".tsv", ".txt"}); }

absl::StatusOr<std::unique_ptr<ArrayFile>> OpenArrayFile(const fs::path& path) {
  if (HasExtension(path, {".h5", ".hdf5", ".hdf"})) return OpenHdf5(path);
  ASSIGN_OR_RETURN(NpzArchive archive, NpzArchive::Open(path));
  return std::make_unique<NpzArchive>(std::move(archive));
}

absl::StatusOr<fs::path> Locate(const std::string& source, const std::stop_token& stop) {
  if (!fs::exists(source) && IsOgbenchName(source)) return FetchOgbenchFile(source, stop);
  if (!fs::is_directory(source)) return source;
  for (const char* inside : {"data/main_data.hdf5", "main_data.hdf5"}) {
    if (fs::path path = fs::path(source) / inside; fs::exists(path)) return path;
  }
  return Invalid(source, " is a folder, and not a Minari dataset with data/main_data.hdf5");
}

absl::StatusOr<Log> ReadLog(const fs::path& path, const DataOptions& options) {
  if (IsCsv(path)) return ReadCsvLog(path, options);
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> file, OpenArrayFile(path));
  return ReadArrayLog(*file, path, options);
}

absl::StatusOr<std::vector<int64_t>> StateColumns(const CsvReader& csv,
                                                  const std::vector<std::string>& wanted) {
  const std::vector<std::string>& names = csv.names();
  if (!csv.has_header()) return AllColumns(std::ssize(names));
  if (wanted.front().empty()) return ObservationColumns(names);
  std::vector<int64_t> columns;
  for (const std::string& name : wanted) {
    const auto same = [&](const std::string& other) { return absl::EqualsIgnoreCase(name, other); };
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find_if(names, same);
    if (found == names.end()) return Invalid("the model needs a column '", name, "'");
    if (std::ranges::count(names, *found) > 1) return Invalid("the header has '", name, "' twice");
    columns.push_back(found - names.begin());
  }
  return columns;
}

absl::Status CheckWidth(std::string_view name, size_t columns, size_t width) {
  if (columns == width) return absl::OkStatus();
  return Invalid(name, ": states have ", columns, " values each; this model takes ", width);
}

absl::StatusOr<StateStream> OpenCsvStates(const std::string& path,
                                          const std::vector<std::string>& names,
                                          const std::string& chosen) {
  ASSIGN_OR_RETURN(CsvReader opened, CsvReader::Open(path));
  ASSIGN_OR_RETURN(const std::vector<int64_t> columns,
                   Within(path, chosen.empty() ? StateColumns(opened, names)
                                               : ParseColumns(chosen, opened.names())));
  RETURN_IF_ERROR(CheckWidth(path, columns.size(), names.size()));
  return [csv = std::make_shared<CsvReader>(std::move(opened)),
          columns](int64_t max_rows) -> absl::StatusOr<Matrix> {
    FloatRows rows(std::ssize(columns));
    while (rows.rows() < max_rows) {
      ASSIGN_OR_RETURN(const bool more, csv->Next());
      if (!more) break;
      RETURN_IF_ERROR(AddCells(*csv, columns, rows));
    }
    return rows.Take();
  };
}

absl::StatusOr<StateStream> StreamOf(const ArrayReader& array, int64_t width) {
  const bool one_state = array.is_vector() && array.rows() == width;  // As np.save writes it.
  if (!one_state) RETURN_IF_ERROR(CheckWidth(array.name(), array.columns(), width));
  return [=, next = int64_t{0}](int64_t max_rows) mutable -> absl::StatusOr<Matrix> {
    ASSIGN_OR_RETURN(Matrix block, array.Read(next, one_state ? width : max_rows));
    next += block.rows();
    block.columns = width;
    return block;
  };
}

StateStream StreamOf(Matrix states) {
  return [all = std::move(states), next = int64_t{0}](int64_t max_rows) mutable {
    const int64_t rows = std::min(max_rows, all.rows() - next);
    return all.Slice(std::exchange(next, next + rows), rows);
  };
}

}  // namespace

absl::StatusOr<Dataset> LoadDataset(const std::string& source, const DataOptions& options,
                                    const std::stop_token& stop) {
  if (options.jumps != "auto" && options.jumps != "cut" && options.jumps != "keep") {
    return UnknownName("value of --jumps", options.jumps, {"auto", "cut", "keep"});
  }
  if (const std::vector<std::string> meanings = {"auto", "dead-end", "timeout", "success"};
      !std::ranges::contains(meanings, options.terminals)) {
    return UnknownName("value of --terminals", options.terminals, meanings);
  }
  ASSIGN_OR_RETURN(const fs::path path, Locate(source, stop));
  ASSIGN_OR_RETURN(Log log, ReadLog(path, options));
  const std::string name = path;
  ASSIGN_OR_RETURN(Dataset data, Within(name, SortIntoEpisodes(std::move(log), options)));
  RETURN_IF_ERROR(Within(name, CheckShape(data.observations.columns, data.actions.columns)));
  return data;
}

absl::StatusOr<StateStream> OpenStates(const std::string& source,
                                       const std::vector<std::string>& names,
                                       const std::string& observations,
                                       const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const fs::path path, Locate(source, stop));
  if (IsCsv(path)) return OpenCsvStates(path, names, observations);
  if (HasExtension(path, {".npy"})) {
    ASSIGN_OR_RETURN(const ByteSource bytes, ByteSource::OfFile(path));
    ASSIGN_OR_RETURN(const ArrayReader array, OpenNpy(bytes, path));
    return StreamOf(array, std::ssize(names));
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> file, OpenArrayFile(path));
  const DataOptions options{.observations = observations};
  if (IsMinari(*file)) {
    ASSIGN_OR_RETURN(Log log, ReadMinariLog(*file, path, options));
    RETURN_IF_ERROR(CheckWidth(path.string(), log.observations.columns, names.size()));
    return StreamOf(std::move(log.observations));
  }
  ASSIGN_OR_RETURN(const ArrayReader array, OpenObservations(*file, path, options));
  return StreamOf(array, std::ssize(names));
}

}  // namespace empower
