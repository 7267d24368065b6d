# The specs of both suites plan with cards.cpp.
target_sources(warpgauge_specs PRIVATE cards.cpp)

# What needs no CUDA, and so is tested in every build.
add_library(warpgauge_gemm_host STATIC neighbours.cpp tile_order.cpp)
target_link_libraries(warpgauge_gemm_host PUBLIC warpgauge_suite_host)
if(NOT CMAKE_CUDA_COMPILER)
  return()
endif()

# Launching the products, their inputs and reference, and cuBLASLt. The products themselves are
# templates over what becomes of the sums, so each suite compiles those that it alone uses.
add_library(warpgauge_gemm STATIC checked_inputs.cpp cublaslt.cpp launcher.cpp matrices.cu
                                  neighbours_probe.cu rested_timing.cpp)
target_link_libraries(warpgauge_gemm PUBLIC warpgauge_gemm_host warpgauge_suite_gpu ${CMAKE_DL_LIBS})
warpgauge_compile_as_one(warpgauge_gemm)

# Adds kernels with Hopper's own instructions to a program. They run on compute capability 9.0 and
# on nothing else, so they are compiled for that alone, whatever the rest of the build is for.
function(warpgauge_hopper_kernels program source)
  add_library(${program}-hopper OBJECT ${source})
  set_target_properties(${program}-hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(${program}-hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a
                                                   -gencode=arch=compute_90a,code=compute_90a)
  target_link_libraries(${program} PRIVATE ${program}-hopper)
endfunction()

# Adds portable kernels that include some for FP8. Ada runs code for Ampere, but that has no FP8
# instruction, so a build for Ampere compiles these for Ada too.
function(warpgauge_fp8_kernels program)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(architectures MATCHES "(^|;)8[06]" AND NOT architectures MATCHES "(^|;)89")
    list(APPEND architectures 89-real)
  endif()
  add_library(${program}-fp8 OBJECT ${ARGN})
  set_target_properties(${program}-fp8 PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  target_link_libraries(${program} PRIVATE ${program}-fp8)
endfunction()
