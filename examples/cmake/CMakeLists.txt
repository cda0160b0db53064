# Generates a header of NEON permutations from a manifest, and builds a program on it.
cmake_minimum_required(VERSION 3.20)
project(pixels C)

find_program(LANEWRIGHT lanewright REQUIRED)

# With --locked a build never searches. After editing the manifest, build `update_permutations`.
set(manifest ${CMAKE_CURRENT_SOURCE_DIR}/permutations.jsonl)
set(lockfile ${CMAKE_CURRENT_SOURCE_DIR}/permutations.lock)
set(header ${CMAKE_CURRENT_BINARY_DIR}/permutations.h)
set(generate ${LANEWRIGHT} generate ${manifest} --target neon --output ${header})
add_custom_command(
  OUTPUT ${header}
  COMMAND ${generate} --locked
  DEPENDS ${manifest} ${lockfile} ${LANEWRIGHT}
  VERBATIM)
add_custom_target(update_permutations COMMAND ${generate} --update VERBATIM)

add_executable(pixels pixels.c ${header})
target_include_directories(pixels PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

enable_testing()
add_test(NAME pixels COMMAND pixels)
