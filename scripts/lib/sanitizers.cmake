# Included by scripts/test-sanitizers, which compiles at -O0 because that takes the least time. The
# tests spend most of their own time parsing JSON, so the code for that is worth optimising.
function(warpgauge_optimise_parsers)
  foreach(target warpgauge_support warpgauge_schema)
    target_compile_options(${target} PRIVATE -O1)
  endforeach()
endfunction()
cmake_language(DEFER CALL warpgauge_optimise_parsers)
