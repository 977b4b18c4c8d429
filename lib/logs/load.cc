#include "lib/logs/load.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_join.h>

#include <algorithm>
#include <memory>

#include "lib/base/names.h"
#include "lib/logs/array_log.h"
#include "lib/logs/csv_columns.h"
#include "lib/logs/csv_log.h"
#include "lib/logs/episodes.h"
#include "lib/logs/hdf5.h"
#include "lib/logs/minari.h"
#include "lib/logs/npy.h"
#include "lib/logs/npz.h"
#include "lib/logs/ogbench_files.h"
#include "lib/logs/other_formats.h"
#include "lib/logs/roles.h"

namespace empower {
namespace {

bool HasExtension(const fs::path& path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::contains(extensions, absl::AsciiStrToLower(path.extension().string()));
}

bool IsCsv(const fs::path& path) { return HasExtension(path, {".csv", ".tsv", ".txt"}); }

absl::StatusOr<std::unique_ptr<ArrayFile>> OpenArrayFile(const fs::path& path) {
  if (HasExtension(path, {".h5", ".hdf5", ".hdf"})) return OpenHdf5(path);
  ASSIGN_OR_RETURN(NpzArchive archive,
                   HasExtension(path, {".npz"})
                       ? NpzArchive::Open(path)
                       : Advising("other formats need the extension .h5, .hdf5, .csv, .tsv or .txt",
                                  NpzArchive::Open(path)));
  return std::make_unique<NpzArchive>(std::move(archive));
}

absl::StatusOr<fs::path> Locate(const std::string& source, const std::stop_token& stop) {
  if (!fs::exists(source) && IsOgbenchName(source)) return FetchOgbenchFile(source, stop);
  if (!fs::is_directory(source)) {
    RETURN_IF_ERROR(CheckNoOtherFormat(source));
    return source;
  }
  for (const char* inside : {"data/main_data.hdf5", "main_data.hdf5"}) {
    if (fs::path path = fs::path(source) / inside; fs::exists(path)) return path;
  }
  return UnreadFolder(source);
}

absl::StatusOr<Log> ReadLog(const fs::path& path, const DataOptions& options) {
  if (IsCsv(path)) return ReadCsvLog(path, options);
  if (HasExtension(path, {".npy"}))
    return Invalid(path.string(), " is one array; a dataset needs several, from numpy.savez");
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> file, OpenArrayFile(path));
  return ReadArrayLog(*file, path, options);
}

absl::StatusOr<std::vector<int64_t>> StateColumns(const CsvReader& csv,
                                                  const std::vector<std::string>& wanted,
                                                  const DataOptions& options) {
  const std::vector<std::string>& names = csv.names();
  if (!options.observations.empty()) return ParseColumns(options.observations, names);
  if (!csv.has_header()) return AllColumns(std::ssize(names));
  if (wanted.front().empty()) {
    if (csv.header_may_be_data()) {
      return Invalid("'", absl::StrJoin(names, ","), "' may be a header or the first state. Put",
                     " names above a state, or list a header's columns with --observations");
    }
    ASSIGN_OR_RETURN(const CsvColumns columns, CsvColumns::Of(csv, options));
    return columns.observations;
  }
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
                                          const DataOptions& options) {
  ASSIGN_OR_RETURN(CsvReader opened, CsvReader::Open(path));
  ASSIGN_OR_RETURN(const std::vector<int64_t> columns,
                   Within(path, StateColumns(opened, names, options)));
  RETURN_IF_ERROR(CheckWidth(path, columns.size(), names.size()));
  return [csv = std::make_shared<CsvReader>(std::move(opened)),
          columns](int64_t max_rows) -> absl::StatusOr<Matrix> {
    FloatRows rows(std::ssize(columns));
    while (rows.rows() < max_rows) {
      ASSIGN_OR_RETURN(const bool more, csv->Next());
      if (!more) break;
      if (const int64_t line = csv->first_blank_line(); line > 0)
        return Invalid(csv->path(), ": line ", line, " is blank, so it has no state to score");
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

absl::Status CheckChoices(const DataOptions& options) {
  using Choice = std::tuple<const char*, std::string, std::vector<std::string>>;
  for (const auto& [flag, value, known] :
       {Choice("--autoreset", options.autoreset, {"auto", "next-step", "same-step"}),
        Choice("--logged-action", options.logged_action, {"auto", "next", "previous"}),
        Choice("--jumps", options.jumps, {"auto", "cut", "keep"}),
        Choice("--terminals", options.terminals, {"auto", "dead-end", "timeout", "success"})}) {
    if (!std::ranges::contains(known, value))
      return UnknownName(absl::StrCat("value of ", flag), value, known);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Dataset> LoadDataset(const std::string& source, const DataOptions& options,
                                    const std::stop_token& stop) {
  RETURN_IF_ERROR(CheckChoices(options));
  ASSIGN_OR_RETURN(const fs::path path, Locate(source, stop));
  ASSIGN_OR_RETURN(Log log, ReadLog(path, options));
  const std::string name = path;
  ASSIGN_OR_RETURN(Dataset data, Within(name, SortIntoEpisodes(std::move(log), options)));
  RETURN_IF_ERROR(Within(name, CheckShape(data.observations.columns, data.actions.columns)));
  return data;
}

absl::StatusOr<Dataset> LoadDatasetAgain(const std::string& known_id, const std::string& source,
                                         const DataOptions& options, const std::stop_token& stop) {
  absl::StatusOr<Dataset> data = LoadDataset(source, options, stop);
  if (known_id.empty() || (data.ok() && data->Id() == known_id)) return data;
  DataOptions as_before = options;
  as_before.rules = Rules::kFormer;
  absl::StatusOr<Dataset> former = LoadDataset(source, as_before, stop);
  if (!former.ok() || former->Id() != known_id) return data;
  former->judgements.emplace_back(
      "it was read as by the release that began this work, which may have misread it;"
      " --overwrite starts afresh");
  return former;
}

absl::StatusOr<StateStream> OpenStates(const std::string& source,
                                       const std::vector<std::string>& names,
                                       const DataOptions& options, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const fs::path path, Locate(source, stop));
  if (IsCsv(path)) return OpenCsvStates(path, names, options);
  if (HasExtension(path, {".npy"})) {
    ASSIGN_OR_RETURN(const ByteSource bytes, ByteSource::OfFile(path));
    ASSIGN_OR_RETURN(const ArrayReader array, OpenNpy(bytes, path));
    return StreamOf(array, std::ssize(names));
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> file, OpenArrayFile(path));
  if (IsMinari(*file)) {
    ASSIGN_OR_RETURN(Log log, ReadMinariLog(*file, path, options));
    RETURN_IF_ERROR(CheckWidth(path.string(), log.observations.columns, names.size()));
    return StreamOf(std::move(log.observations));
  }
  ASSIGN_OR_RETURN(const ArrayReader array, OpenObservations(*file, path, options));
  return StreamOf(array, std::ssize(names));
}

}  // namespace empower
