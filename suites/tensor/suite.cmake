# What tensor and burn share: launching the products, checking them, and cuBLASLt.
file(GLOB gemm_sources CONFIGURE_DEPENDS tensor/gemm/*.cpp tensor/gemm/*.cu)
add_library(warpgauge_gemm STATIC ${gemm_sources})
target_link_libraries(warpgauge_gemm PUBLIC warpgauge_suite_gpu ${CMAKE_DL_LIBS})

# Adds kernels with Hopper's own instructions to a program. They run on compute capability 9.0 and
# on nothing else, so they are compiled for that alone, whatever the rest of the build is for.
function(warpgauge_hopper_kernels program source)
  add_library(${program}-hopper OBJECT ${source})
  set_target_properties(${program}-hopper PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(${program}-hopper PRIVATE -gencode=arch=compute_90a,code=sm_90a
                                                   -gencode=arch=compute_90a,code=compute_90a)
  target_link_libraries(${program} PRIVATE ${program}-hopper)
endfunction()

# Ada runs code for Ampere, but that has no FP8 instruction.
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
if(architectures MATCHES "(^|;)8[06]" AND NOT architectures MATCHES "(^|;)89")
  list(APPEND architectures 89-real)
endif()
add_library(${program}-portable OBJECT tensor/kernels/portable.cu)
set_target_properties(${program}-portable PROPERTIES CUDA_ARCHITECTURES "${architectures}")

warpgauge_hopper_kernels(${program} tensor/kernels/hopper.cu)
target_link_libraries(${program} PRIVATE ${program}-portable warpgauge_gemm)
