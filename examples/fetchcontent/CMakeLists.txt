# A project of its own that vendors devknowledge. Build it with:
#   cmake -S examples/fetchcontent -B build/example && cmake --build build/example

cmake_minimum_required(VERSION 3.22)
project(search_docs LANGUAGES CXX)

# In your project, write the URL that you cloned from, and pin a tag or a commit.
set(REPOSITORY "file://${PROJECT_SOURCE_DIR}/../.." CACHE STRING "The git URL of devknowledge")

include(FetchContent)
FetchContent_Declare(devknowledge GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(devknowledge)

add_executable(search_docs main.cpp)
target_link_libraries(search_docs PRIVATE devknowledge::devknowledge)
