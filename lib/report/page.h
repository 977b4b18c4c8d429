#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "lib/report/table.h"

namespace empower {

// A self-contained HTML page. All arguments are plain text and stay text.
class Page {
 public:
  explicit Page(std::string_view title);

  void AddFacts(const std::vector<std::pair<std::string, std::string>>& facts);
  void AddTable(const Table& table);
  void AddPicture(std::string_view heading, std::string_view caption, std::string_view png);
  // Preformatted text that is folded away at first.
  void AddListing(std::string_view heading, std::string_view text);

  std::string Html() const;

 private:
  std::string html_;
};

}  // namespace empower
