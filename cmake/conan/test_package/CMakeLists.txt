cmake_minimum_required(VERSION 3.22)
project(test_package LANGUAGES CXX)

find_package(devknowledge CONFIG REQUIRED)
add_executable(test_package main.cpp)
target_compile_features(test_package PRIVATE cxx_std_20)
target_link_libraries(test_package PRIVATE devknowledge::devknowledge)
