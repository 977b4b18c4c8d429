#include "services/replay/sqlite.h"

#include <absl/crc/crc32c.h>
#include <absl/functional/overload.h>

#include <memory>

namespace empower {
namespace {

std::string_view BytesAt(sqlite3_stmt* statement, int column) {
  const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
  return {bytes, static_cast<size_t>(sqlite3_column_bytes(statement, column))};
}

int Bind(sqlite3_stmt* statement, int index, const SqlValue& value) {
  return std::visit(
      absl::Overload{[&](int64_t integer) { return sqlite3_bind_int64(statement, index, integer); },
                     [&](std::string_view text) {
                       return sqlite3_bind_text64(statement, index, text.data(), text.size(),
                                                  nullptr, SQLITE_UTF8);
                     },
                     [&](std::span<const float> floats) {
                       return sqlite3_bind_blob64(statement, index, floats.data(),
                                                  floats.size_bytes(), nullptr);
                     }},
      value);
}

void Crc(sqlite3_context* context, int count, sqlite3_value** arguments) {
  absl::crc32c_t crc{};
  for (sqlite3_value* argument : std::span(arguments, count)) {
    const auto* bytes = static_cast<const char*>(sqlite3_value_blob(argument));
    crc = absl::ExtendCrc32c(crc, {bytes, static_cast<size_t>(sqlite3_value_bytes(argument))});
  }
  sqlite3_result_int64(context, static_cast<uint32_t>(crc));
}

}  // namespace

absl::Status DefineCrc(sqlite3* database) {
  const int code = sqlite3_create_function(database, "crc", -1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                           nullptr, Crc, nullptr, nullptr);
  return code == SQLITE_OK ? absl::OkStatus() : absl::InternalError(sqlite3_errstr(code));
}

std::string SqlRow::Text(int column) const { return std::string(BytesAt(statement, column)); }

std::vector<float> SqlRow::Floats(int column) const {
  const std::string_view bytes = BytesAt(statement, column);
  std::vector<float> floats(bytes.size() / sizeof(float));
  bytes.copy(reinterpret_cast<char*>(floats.data()), floats.size() * sizeof(float));
  return floats;
}

absl::Status RunSql(sqlite3* database, const std::string& sql,
                    std::initializer_list<SqlValue> values,
                    const std::function<absl::Status(SqlRow)>& on_row) {
  sqlite3_stmt* statement = nullptr;
  int code = sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  for (int index = 1; const SqlValue& value : values) {
    if (code == SQLITE_OK) code = Bind(statement, index++, value);
  }
  while (code == SQLITE_OK || code == SQLITE_ROW) {
    code = sqlite3_step(statement);
    if (code == SQLITE_ROW && on_row != nullptr) RETURN_IF_ERROR(on_row({statement}));
  }
  if (code == SQLITE_DONE) return absl::OkStatus();
  if (code == SQLITE_BUSY) return Refused("another process has it open");
  return absl::DataLossError(sqlite3_errmsg(database));
}

}  // namespace empower
