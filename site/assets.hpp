// The templates, styles, scripts, book tables and glossary that the build embeds.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace warpgauge::site {

/// By folder and name, such as "styles/site.css".
using Assets = std::map<std::string_view, std::string_view>;

/// Written by embed.cmake.
const Assets& assets();

/// The site's own scripts, joined into one.
std::string site_script();

/// Chart.js, with its licence notice.
std::string_view chart_script();

}  // namespace warpgauge::site
