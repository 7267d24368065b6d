add_library(fake-nvml MODULE fake_nvml.cpp)
warpgauge_unit_tests(warpgauge_nvml)
add_dependencies(test-harness-probe fake-nvml)
target_compile_definitions(test-harness-probe PRIVATE FAKE_NVML="$<TARGET_FILE:fake-nvml>")
