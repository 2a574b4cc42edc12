# Defines httplib::httplib. cpp-httplib comes with a CMake package or, as on Debian, with only a
# pkg-config file.

find_package(httplib CONFIG QUIET)
if(NOT TARGET httplib::httplib)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(devknowledge_httplib QUIET IMPORTED_TARGET cpp-httplib>=0.11.4)
  endif()
  if(TARGET PkgConfig::devknowledge_httplib)
    add_library(httplib::httplib INTERFACE IMPORTED)
    target_link_libraries(httplib::httplib INTERFACE PkgConfig::devknowledge_httplib)
  endif()
endif()
if(TARGET httplib::httplib)
  set(httplib_FOUND TRUE)
endif()
