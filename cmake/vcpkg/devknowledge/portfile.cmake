# An overlay port. It builds the checkout that it lies in: see docs/installing.md.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)

vcpkg_check_features(OUT_FEATURE_OPTIONS FEATURE_OPTIONS
  FEATURES
    fts5        DEVKNOWLEDGE_WITH_FTS5
    grpc        DEVKNOWLEDGE_BUILD_GRPC
    http-server DEVKNOWLEDGE_WITH_HTTP_SERVER
    markdown    DEVKNOWLEDGE_BUILD_MARKDOWN
    mirror      DEVKNOWLEDGE_BUILD_MIRROR
    openssl     DEVKNOWLEDGE_WITH_OPENSSL
    otel        DEVKNOWLEDGE_BUILD_OTEL
    redis       DEVKNOWLEDGE_BUILD_REDIS
    simdjson    DEVKNOWLEDGE_WITH_SIMDJSON
    sqlite      DEVKNOWLEDGE_BUILD_SQLITE
    testing     DEVKNOWLEDGE_BUILD_TESTING
    tool        DEVKNOWLEDGE_BUILD_TOOL)

vcpkg_cmake_configure(
  SOURCE_PATH "${SOURCE_PATH}"
  OPTIONS ${FEATURE_OPTIONS} -DDEVKNOWLEDGE_BUILD_EXAMPLES=OFF -DDEVKNOWLEDGE_BUILD_TESTS=OFF
  OPTIONS_DEBUG -DDEVKNOWLEDGE_BUILD_TOOL=OFF
  MAYBE_UNUSED_VARIABLES DEVKNOWLEDGE_WITH_FTS5 DEVKNOWLEDGE_WITH_HTTP_SERVER)
vcpkg_cmake_install()
vcpkg_cmake_config_fixup(CONFIG_PATH lib/cmake/devknowledge)
vcpkg_fixup_pkgconfig()
# The debug libraries lie one folder deeper, and share the headers of the others.
file(GLOB debug_modules "${CURRENT_PACKAGES_DIR}/debug/lib/pkgconfig/*.pc")
foreach(module IN LISTS debug_modules)
  vcpkg_replace_string("${module}" "/../include" "/../../include")
endforeach()
vcpkg_copy_pdbs()
if("tool" IN_LIST FEATURES)
  vcpkg_copy_tools(TOOL_NAMES devknowledge AUTO_CLEAN)
endif()

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/debug/include" "${CURRENT_PACKAGES_DIR}/debug/share"
                    "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${CURRENT_PORT_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
