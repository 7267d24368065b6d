# The host code under test needs no CUDA, so it is compiled here and tested in every build.
warpgauge_unit_tests(warpgauge_specs)
set(gemm ${PROJECT_SOURCE_DIR}/suites/tensor/gemm)
target_sources(test-suites-tensor PRIVATE ${gemm}/tile_order.cpp ${gemm}/cublaslt_search.cpp)
if(CMAKE_CUDA_COMPILER)
  target_include_directories(test-suites-tensor SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
