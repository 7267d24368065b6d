# NVML is loaded at run time, so the probe's use of it builds, and is tested, without a toolkit.
add_library(warpgauge_nvml STATIC nvml.cpp)
target_link_libraries(warpgauge_nvml PUBLIC warpgauge_hardware ${CMAKE_DL_LIBS})
if(CMAKE_CUDA_COMPILER)
  warpgauge_child_program(warpgauge-probe main.cpp cuda_gpus.cu)
  target_link_libraries(warpgauge-probe PRIVATE warpgauge_nvml warpgauge_suite_gpu)
endif()
