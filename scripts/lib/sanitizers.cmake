# Included by scripts/test-sanitizers, which compiles at -O0 because that takes the least time. The
# tests spend most of their own time parsing JSON and in the CPU variants of two suites, so the code
# for those is worth optimising.
function(warpgauge_optimise_hot_code)
  foreach(target warpgauge_support warpgauge_schema warpgauge_suite_host warpgauge-histogram
                 warpgauge-nbody)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()
cmake_language(DEFER CALL warpgauge_optimise_hot_code)
