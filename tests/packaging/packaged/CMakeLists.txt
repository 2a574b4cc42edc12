# A user of the Conan or the vcpkg package, which .ci/packages builds.

cmake_minimum_required(VERSION 3.22)
project(packaged LANGUAGES CXX)

set(components testing markdown mirror grpc sqlite redis)
find_package(devknowledge ${VERSION} EXACT CONFIG REQUIRED COMPONENTS ${components})

add_executable(components ../installed/components.cpp)
target_link_libraries(components PRIVATE devknowledge::devknowledge)
foreach(component IN LISTS components)
  target_compile_definitions(components PRIVATE HAS_${component})
  target_link_libraries(components PRIVATE devknowledge::${component})
endforeach()
