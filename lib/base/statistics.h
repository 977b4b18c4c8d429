#pragma once

#include <span>

namespace empower {

// NaN for no values.
double Mean(std::span<const double> values);

// Pearson's correlation. NaN if either side is constant.
double Correlation(std::span<const double> a, std::span<const double> b);

// Spearman's correlation, ties sharing their mean rank. NaN if either side is constant.
double RankCorrelation(std::span<const double> a, std::span<const double> b);

}  // namespace empower
