// Numbers as people read them. The same bytes in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace warpgauge {

/// Four significant digits and no exponent: "3228", "50.12", "0.7900". A whole number, such as a
/// count of cycles, has no decimals.
std::string number_text(double value);

/// "3228 GB/s", "96.70%", or the number alone for an empty unit.
std::string quantity_text(double value, std::string_view unit);

/// "96.3%", or nothing for none.
std::string percent_text(std::optional<double> percent);

/// "+1.2%", "-15.0%".
std::string change_text(double percent);

/// "3201 to 3230", or one number where both read the same.
std::string range_text(double min, double max);

/// The shortest text that reads back as the same number: for CSV.
std::string exact_text(double value);

/// In the largest binary unit that divides it: "4 KiB", "1536 B".
std::string bytes_text(std::int64_t bytes);

/// "1 run", "3 runs".
std::string count_text(std::int64_t count, std::string_view noun);

}  // namespace warpgauge
