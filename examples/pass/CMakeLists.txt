# Builds plain C with the pass. Configure with -DCMAKE_C_COMPILER=clang-22.
cmake_minimum_required(VERSION 3.20)
project(planes C)

find_program(LANEWRIGHT lanewright REQUIRED)
execute_process(
  COMMAND ${LANEWRIGHT} plugin
  OUTPUT_VARIABLE plugin
  OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)

add_executable(planes main.c kernels.c)
target_compile_options(planes PRIVATE -O3 -fpass-plugin=${plugin} -Rpass=lanewright)

enable_testing()
add_test(NAME planes COMMAND planes)
