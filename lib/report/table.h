#pragma once

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include <string>
#include <vector>

namespace empower {

struct Table {
  std::string heading;
  std::string caption;
  std::vector<std::vector<std::string>> rows;  // The first names the columns.

  // For cells that hold no markup.
  std::string Markdown() const {
    std::string text = absl::StrCat(caption, "\n\n");
    for (const std::vector<std::string>& row : rows) {
      absl::StrAppend(&text, "| ", absl::StrJoin(row, " | "), " |\n");
      if (&row != &rows.front()) continue;
      absl::StrAppend(&text, "| ",
                      absl::StrJoin(std::vector<std::string>(row.size(), "---"), " | "), " |\n");
    }
    return text;
  }
};

}  // namespace empower
