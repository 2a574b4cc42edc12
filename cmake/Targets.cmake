# How this project's targets are declared. Nothing here touches a parent's settings.

# Declares the option DEVKNOWLEDGE_<name> (ON, OFF or AUTO) and sets devknowledge_<name> to whether
# that part is built. AUTO builds it if every package after NEEDS is found; ON fails without them.
# Each item after NEEDS is "target:arguments of find_package". DEFAULT is AUTO at top level and OFF
# in a subproject, unless it is given. What AUTO took is noted for devknowledge_report_picked_up().
macro(devknowledge_part name description)
  cmake_parse_arguments(_part "" "DEFAULT" "NEEDS" ${ARGN})
  if(NOT DEFINED _part_DEFAULT)
    if(PROJECT_IS_TOP_LEVEL)
      set(_part_DEFAULT AUTO)
    else()
      set(_part_DEFAULT OFF)
    endif()
  endif()
  set(DEVKNOWLEDGE_${name} ${_part_DEFAULT} CACHE STRING "${description} (ON, OFF or AUTO)")
  set(devknowledge_${name} ${DEVKNOWLEDGE_${name}})
  foreach(_need IN LISTS _part_NEEDS)
    string(REGEX MATCH "^(.*[^:]):([^:]*)$" _need "${_need}")
    set(_target ${CMAKE_MATCH_1})
    separate_arguments(_package UNIX_COMMAND "${CMAKE_MATCH_2}")
    if(devknowledge_${name} AND _package AND NOT TARGET ${_target})
      find_package(${_package} QUIET)
    endif()
    if(devknowledge_${name} AND NOT TARGET ${_target})
      if(NOT DEVKNOWLEDGE_${name} STREQUAL "AUTO")
        message(FATAL_ERROR "DEVKNOWLEDGE_${name} is ON, but ${_target} was not found.")
      endif()
      message(STATUS "devknowledge: DEVKNOWLEDGE_${name} is off, as ${_target} was not found")
      set(devknowledge_${name} OFF)
    endif()
  endforeach()
  if(devknowledge_${name} AND _part_NEEDS AND DEVKNOWLEDGE_${name} STREQUAL "AUTO")
    list(POP_FRONT _package _package_name)
    list(APPEND devknowledge_picked_up ${_package_name})
    list(APPEND devknowledge_refusals -DDEVKNOWLEDGE_${name}=OFF)
  endif()
endmacro()

# A static library's symbols are hidden, so that a plugin which links it does not export them, unless
# CMAKE_CXX_VISIBILITY_PRESET asks otherwise. A shared library's are exported whatever that says, as
# the headers mark nothing for export.
function(devknowledge_set_visibility target)
  if(BUILD_SHARED_LIBS)
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
  elseif(NOT CMAKE_CXX_VISIBILITY_PRESET)
    set_target_properties(${target} PROPERTIES
      CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  endif()
endfunction()

# The settings of every target that is compiled here.
function(devknowledge_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "EXECUTABLE")
    devknowledge_set_visibility(${target})
  endif()
  if(WIN32)
    target_compile_definitions(${target} PRIVATE NOMINMAX _CRT_SECURE_NO_WARNINGS)
    target_compile_options(${target} PRIVATE "$<IF:$<BOOL:${MSVC}>,/utf-8;/bigobj,-Wa$<COMMA>-mbig-obj>")
  endif()
  if(DEVKNOWLEDGE_STRICT AND NOT MSVC)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow -Wconversion
                           -Wsign-conversion -Wold-style-cast -Woverloaded-virtual -Werror)
  endif()
  if(DEVKNOWLEDGE_STRICT AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    target_compile_options(${target} PRIVATE -Wcomma)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC takes an included source for a header.
    target_compile_options(${target} PRIVATE
                           $<$<BOOL:$<TARGET_PROPERTY:UNITY_BUILD>>:-Wno-subobject-linkage>)
    # At -O3, GCC 12 sees an overlap in "x" + std::string() that is not there.
    target_compile_options(${target} PRIVATE $<$<VERSION_LESS:$<CXX_COMPILER_VERSION>,13>:-Wno-restrict>)
  endif()
endfunction()

# Lets a test or an example use the Asio in <folder>.
function(devknowledge_use_asio target folder)
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
  # An older Asio does not see that Clang has coroutines, and Clang 14 cannot check their calls.
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    target_compile_definitions(${target} PRIVATE ASIO_HAS_CO_AWAIT=1 ASIO_HAS_STD_COROUTINE=1)
    target_compile_options(${target} PRIVATE -fno-sanitize=function)
  endif()
endfunction()

# Adds the library devknowledge::<name> from the given sources.
function(devknowledge_library name)
  string(REGEX REPLACE "^devknowledge_devknowledge$" "devknowledge" target devknowledge_${name})
  add_library(${target} ${ARGN})
  add_library(devknowledge::${name} ALIAS ${target})
  devknowledge_configure(${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} WINDOWS_EXPORT_ALL_SYMBOLS ON)
  if(PROJECT_IS_TOP_LEVEL)
    # A DLL must lie beside the tool.
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  endif()
  if(NOT name STREQUAL "devknowledge")
    target_link_libraries(${target} PUBLIC devknowledge)
  endif()
  set_property(TARGET devknowledge APPEND PROPERTY DEVKNOWLEDGE_LIBRARIES ${target})
endfunction()
