cmake_minimum_required(VERSION 3.22)
project(
  warpgauge
  VERSION 3.0.0
  DESCRIPTION "Measures an NVIDIA GPU and proves each number from its raw log"
  LANGUAGES CXX)

option(WARPGAUGE_CUDA "Build the GPU suites if a CUDA toolkit is found" ON)
option(WARPGAUGE_SERVER "Build warpgauge-server" ON)
option(WARPGAUGE_SITE "Build the website and HTML reports if their packages are found" ON)
option(WARPGAUGE_TESTS "Build the tests" ON)
option(WARPGAUGE_WERROR "Treat the compilers' warnings as errors" OFF)
option(WARPGAUGE_UNITY "Compile each large folder as one file, which is quicker from scratch" ON)
option(WARPGAUGE_FUZZ "Link the fuzzers; see scripts/fuzz" OFF)

include(GNUInstallDirs)
include(cmake/compiler.cmake)
include(cmake/cuda.cmake)
include(cmake/targets.cmake)
include(cmake/build_stamp.cmake)

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt 8 REQUIRED)
find_package(CLI11 2 REQUIRED)

add_subdirectory(support)
add_subdirectory(schema)
add_subdirectory(hardware)
add_subdirectory(cluster)
add_subdirectory(kit)
add_subdirectory(suites)
add_subdirectory(validator)
add_subdirectory(harness)
add_subdirectory(fleet)
add_subdirectory(record)
add_subdirectory(compare)
add_subdirectory(verdict)
add_subdirectory(report)
add_subdirectory(site)
add_subdirectory(submit)
if(WARPGAUGE_SERVER)
  add_subdirectory(server)
endif()
add_subdirectory(cli)

warpgauge_compile_as_one(
  warpgauge_support warpgauge_schema warpgauge_hardware warpgauge_suite_host
  warpgauge_specs warpgauge_validator warpgauge_harness warpgauge_fleet warpgauge_record
  warpgauge_compare warpgauge_verdict warpgauge_report warpgauge_site warpgauge_submit warpgauge_cluster
  warpgauge_server warpgauge_commands warpgauge-server)

if(WARPGAUGE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
