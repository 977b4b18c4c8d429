#pragma once

#include <sqlite3.h>

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "lib/base/status.h"

namespace empower {

using SqlValue = std::variant<int64_t, std::string_view, std::span<const float>>;

// A row of a result, valid during the callback that receives it.
struct SqlRow {
  sqlite3_stmt* statement;

  int64_t Integer(int column) const { return sqlite3_column_int64(statement, column); }
  std::string Text(int column) const;
  std::vector<float> Floats(int column) const;
};

// Defines the SQL function crc(...), the CRC-32C of its arguments' values. SQLite checks the
// structure of its pages but not their contents.
absl::Status DefineCrc(sqlite3* database);

// Runs one statement with `values` for its question marks. A locked database is
// FAILED_PRECONDITION and any other failure DATA_LOSS.
absl::Status RunSql(sqlite3* database, const std::string& sql,
                    std::initializer_list<SqlValue> values = {},
                    const std::function<absl::Status(SqlRow)>& on_row = nullptr);

}  // namespace empower
