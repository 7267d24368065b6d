# The products are the tensor suite's, whose suite.cmake defines the library and the function.
target_sources(${program} PRIVATE burn/kernels/portable.cu burn/kernels/votes.cu)
warpgauge_hopper_kernels(${program} burn/kernels/hopper.cu)
target_link_libraries(${program} PRIVATE warpgauge_gemm)
