#include "lib/report/page.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/substitute.h>

namespace empower {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>$0</title>
<style>
  body { font: 16px/1.5 system-ui, sans-serif; color: #222831; background: #fff;
         max-width: 46rem; margin: 2rem auto; padding: 0 1rem; }
  img { width: 100%; }
  th { text-align: left; vertical-align: top; padding-right: 2rem; font-weight: 600; }
  td { overflow-wrap: anywhere; }
  .figures { font-size: 14px; }
  .figures th, .figures td { padding-right: 1rem; overflow-wrap: normal; }
  pre { overflow-x: auto; font-size: 12px; }
</style>
<h1>$0</h1>
)";

std::string Escaped(std::string_view text) {
  return absl::StrReplaceAll(text,
                             {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}});
}

}  // namespace

Page::Page(std::string_view title) : html_(absl::Substitute(kHead, Escaped(title))) {}

void Page::AddFacts(const std::vector<std::pair<std::string, std::string>>& facts) {
  html_ += "<table>\n";
  for (const auto& [name, value] : facts) {
    absl::SubstituteAndAppend(&html_, "<tr><th>$0</th><td>$1</td></tr>\n", Escaped(name),
                              Escaped(value));
  }
  html_ += "</table>\n";
}

void Page::AddTable(const Table& table) {
  absl::SubstituteAndAppend(&html_, "<h2>$0</h2>\n<p>$1</p>\n<table class=\"figures\">\n",
                            Escaped(table.heading), Escaped(table.caption));
  for (const std::vector<std::string>& row : table.rows) {
    html_ += "<tr>";
    for (const std::string& cell : row) {
      absl::SubstituteAndAppend(&html_, "<$0>$1</$0>", &row == &table.rows.front() ? "th" : "td",
                                Escaped(cell));
    }
    html_ += "</tr>\n";
  }
  html_ += "</table>\n";
}

void Page::AddPicture(std::string_view heading, std::string_view caption, std::string_view png) {
  absl::SubstituteAndAppend(
      &html_, "<h2>$0</h2>\n<p>$1</p>\n<img alt=\"$0\" src=\"data:image/png;base64,$2\">\n",
      Escaped(heading), Escaped(caption), absl::Base64Escape(png));
}

void Page::AddListing(std::string_view heading, std::string_view text) {
  absl::SubstituteAndAppend(&html_, "<details><summary>$0</summary><pre>$1</pre></details>\n",
                            Escaped(heading), Escaped(text));
}

std::string Page::Html() const { return html_ + "</html>\n"; }

}  // namespace empower
