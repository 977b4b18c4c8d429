#include "lib/logs/states.h"

#include <absl/strings/str_join.h>

#include <algorithm>
#include <memory>

#include "lib/logs/array_log.h"
#include "lib/logs/episode_groups.h"
#include "lib/logs/load.h"
#include "lib/logs/npy.h"
#include "lib/logs/roles.h"
#include "lib/logs/table_columns.h"

namespace empower {
namespace {

absl::StatusOr<std::vector<int64_t>> StateColumns(const TableReader& table,
                                                  const std::vector<std::string>& wanted,
                                                  const DataOptions& options) {
  const std::vector<std::string>& names = table.names();
  if (!options.observations.empty()) return ParseColumns(options.observations, names);
  if (!table.has_header()) return AllColumns(std::ssize(names));
  if (wanted.front().empty()) {
    if (table.header_may_be_data()) {
      return Invalid("'", absl::StrJoin(names, ","), "' may be a header or the first state. Put",
                     " names above a state, or list a header's columns with --observations");
    }
    ASSIGN_OR_RETURN(const TableColumns columns, TableColumns::Of(table, options));
    return columns.observations;
  }
  return FindColumns(wanted, names);
}

absl::Status CheckWidth(std::string_view name, size_t columns, size_t width) {
  if (columns == width) return absl::OkStatus();
  return Invalid(name, ": states have ", columns, " values each; this model takes ", width);
}

absl::StatusOr<StateStream> OpenTableStates(const LogFile& file,
                                            const std::vector<std::string>& names,
                                            const DataOptions& options) {
  const std::string path = file.path;
  ASSIGN_OR_RETURN(const std::shared_ptr<TableReader> table, OpenTable(file, Rules::kCurrent));
  ASSIGN_OR_RETURN(const std::vector<int64_t> columns,
                   Within(path, StateColumns(*table, names, options)));
  RETURN_IF_ERROR(CheckWidth(path, columns.size(), names.size()));
  return [table, columns](int64_t max_rows) -> absl::StatusOr<Matrix> {
    FloatRows rows(std::ssize(columns));
    while (rows.rows() < max_rows) {
      ASSIGN_OR_RETURN(const bool more, table->Next());
      if (!more) break;
      if (const int64_t line = table->first_blank_line(); line > 0)
        return Invalid(table->path(), ": line ", line, " is blank, so it has no state to score");
      RETURN_IF_ERROR(table->AddCells(columns, rows));
    }
    return rows.Take();
  };
}

// For an ArrayReader or ArrayParts, of which `first` is the first array.
absl::StatusOr<StateStream> StreamOf(const auto& array, const ArrayReader& first, int64_t width) {
  const bool one_state =
      first.is_vector() && array.columns() == 1 && array.rows() == width;  // As np.save writes it.
  if (!one_state) RETURN_IF_ERROR(CheckWidth(first.name(), array.columns(), width));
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

// The stream that `open(width)` gives, with the columns `wanted` if it shares any name with them.
absl::StatusOr<StateStream> InOrderOf(const std::vector<std::string>& wanted,
                                      const std::vector<std::string>& have,
                                      const DataOptions& options, const auto& open) {
  if (!options.observations.empty() || std::ranges::find_first_of(have, wanted) == have.end())
    return open(std::ssize(wanted));
  ASSIGN_OR_RETURN(const std::vector<int64_t> columns, FindColumns(wanted, have));
  ASSIGN_OR_RETURN(const StateStream all, open(std::ssize(have)));
  return [=](int64_t max_rows) -> absl::StatusOr<Matrix> {
    ASSIGN_OR_RETURN(const Matrix block, all(max_rows));
    return SelectColumns(block, columns);
  };
}

absl::StatusOr<StateStream> OpenFileStates(const LogFile& file,
                                           const std::vector<std::string>& names,
                                           const DataOptions& options) {
  const fs::path& path = file.path;
  if (file.is_table()) return OpenTableStates(file, names, options);
  if (file.format == LogFile::Format::kNpy) {
    ASSIGN_OR_RETURN(const ByteSource bytes, ByteSource::OfFile(path));
    ASSIGN_OR_RETURN(ArrayReader array, OpenNpy(bytes, path));
    if (array.shape().size() == 3) {
      ASSIGN_OR_RETURN(array, array.Unstacked());
    }
    return StreamOf(array, array, std::ssize(names));
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ArrayFile> arrays, OpenArrays(file));
  if (HasEpisodeGroups(*arrays, options)) {
    ASSIGN_OR_RETURN(Log log, ReadEpisodeGroups(*arrays, path, options));
    return InOrderOf(names, log.observation_names, options,
                     [&](int64_t width) -> absl::StatusOr<StateStream> {
                       RETURN_IF_ERROR(CheckWidth(path.string(), log.observations.columns, width));
                       return StreamOf(std::move(log.observations));
                     });
  }
  ASSIGN_OR_RETURN(const ArrayParts parts, OpenObservations(*arrays, path, options));
  return InOrderOf(names, parts.ColumnNames(), options,
                   [&](int64_t width) { return StreamOf(parts, parts.first(), width); });
}

}  // namespace

absl::StatusOr<StateStream> OpenStates(const Sources& sources,
                                       const std::vector<std::string>& names,
                                       const DataOptions& options, const std::stop_token& stop) {
  ASSIGN_OR_RETURN(const std::vector<LogFile> files, FindLogFiles(sources, stop));
  ASSIGN_OR_RETURN(StateStream stream, OpenFileStates(files[0], names, options));
  return [=, next = size_t{1}](int64_t max_rows) mutable -> absl::StatusOr<Matrix> {
    while (true) {
      ASSIGN_OR_RETURN(Matrix block, stream(max_rows));
      if (block.rows() > 0 || next == files.size()) return block;
      ASSIGN_OR_RETURN(stream, OpenFileStates(files[next++], names, options));
    }
  };
}

}  // namespace empower
