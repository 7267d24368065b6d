warpgauge_library(harness PUBLIC warpgauge_validator)
add_subdirectory(probe)
