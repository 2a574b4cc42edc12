# Install rules, the CMake package, the pkg-config files and CPack. All of it may be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/devknowledge)
set(generated ${PROJECT_BINARY_DIR}/package)

# Who links a static library must link these too: its target, CMake package and pkg-config module.
set(known_dependencies
  "CURL::libcurl CURL libcurl"
  "OpenSSL::Crypto OpenSSL libcrypto"
  "SQLite::SQLite3 SQLite3 sqlite3"
  "gRPC::grpc++ gRPC grpc++"
  "hiredis::hiredis hiredis hiredis"
  "httplib::httplib httplib cpp-httplib"
  "md4c::md4c md4c md4c"
  "opentelemetry-cpp::api opentelemetry-cpp opentelemetry_api"
  "protobuf::libprotobuf Protobuf protobuf"
  "simdjson::simdjson simdjson simdjson")

# Sets <result> to <folder> as seen from <origin>, which is what stands for the folder <from>.
function(devknowledge_relative result folder origin from)
  file(RELATIVE_PATH path ${CMAKE_INSTALL_FULL_${from}} ${CMAKE_INSTALL_FULL_${folder}})
  set(${result} "${origin}/${path}" PARENT_SCOPE)
endfunction()

# Lets an installed target find our shared libraries. A CMAKE_INSTALL_RPATH is kept.
function(devknowledge_find_siblings target from)
  if(BUILD_SHARED_LIBS)
    devknowledge_relative(path LIBDIR "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>" ${from})
    set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "${path}")
  endif()
endfunction()

# Installs one library as a component of its own, so that only its users need its dependencies.
function(devknowledge_install_library target)
  get_target_property(component ${target} EXPORT_NAME)
  get_target_property(links ${target} LINK_LIBRARIES)
  set(packages "")
  set(modules "")
  if(NOT target STREQUAL "devknowledge")
    set(modules "devknowledge = ${PROJECT_VERSION}")
  endif()
  if("devknowledge::markdown" IN_LIST links)
    list(APPEND packages devknowledge::markdown)
    string(APPEND modules " devknowledge-markdown = ${PROJECT_VERSION}")
  endif()
  foreach(dependency IN LISTS known_dependencies)
    separate_arguments(dependency)
    list(POP_FRONT dependency link package module)
    if(link IN_LIST links AND NOT BUILD_SHARED_LIBS)
      list(APPEND packages ${package})
      string(APPEND modules " ${module}")
    endif()
  endforeach()

  devknowledge_find_siblings(${target} LIBDIR)
  install(TARGETS ${target} EXPORT ${target} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${target} NAMESPACE devknowledge:: FILE ${component}.targets.cmake
          DESTINATION ${package_folder})
  file(CONFIGURE OUTPUT ${generated}/${component}.needs CONTENT "${packages}")
  install(FILES ${generated}/${component}.needs DESTINATION ${package_folder})

  string(REPLACE _ - name ${target})
  devknowledge_relative(includedir INCLUDEDIR "\${libdir}" LIBDIR)
  configure_file(cmake/devknowledge.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

get_target_property(libraries devknowledge DEVKNOWLEDGE_LIBRARIES)
foreach(library IN LISTS libraries)
  devknowledge_install_library(${library})
endforeach()

if(TARGET devknowledge_tool)
  devknowledge_find_siblings(devknowledge_tool BINDIR)
  install(TARGETS devknowledge_tool)
  if(NOT CMAKE_CROSSCOMPILING)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR})
  endif()
endif()

write_basic_package_version_file(${generated}/devknowledge-config-version.cmake
                                 COMPATIBILITY SameMajorVersion)
install(FILES cmake/devknowledge-config.cmake ${generated}/devknowledge-config-version.cmake
              cmake/Findhiredis.cmake cmake/Findhttplib.cmake cmake/Findmd4c.cmake
        DESTINATION ${package_folder})
install(DIRECTORY include/devknowledge TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/devknowledge RENAME copyright)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_VENDOR "The devknowledge project")
  set(CPACK_PACKAGE_CONTACT "The devknowledge project")
  set(CPACK_PACKAGE_DESCRIPTION
      "The library, its headers and the devknowledge command-line tool. Not a Google product.")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git(/|$)" "${PROJECT_SOURCE_DIR}/build/" /node_modules/)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION devel)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libcurl4-openssl-dev, libsimdjson-dev, libssl-dev")
  include(CPack)
endif()
