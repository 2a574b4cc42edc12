# A program with two dependencies that both vendor devknowledge: the first from the folder FIRST, and
# the second from SECOND. They use FetchContent if FETCH is on, and otherwise add_subdirectory().

cmake_minimum_required(VERSION 3.22)
project(twice LANGUAGES CXX)
include(FetchContent)

function(vendor copy)
  if(FETCH)
    FetchContent_Declare(devknowledge SOURCE_DIR ${copy})
    FetchContent_MakeAvailable(devknowledge)
  else()
    add_subdirectory(${copy} devknowledge)
  endif()
endfunction()

add_subdirectory(first)
add_subdirectory(second)

add_executable(program program.cpp)
target_link_libraries(program PRIVATE first second)
