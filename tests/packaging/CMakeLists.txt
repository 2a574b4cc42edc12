# Each test is a script that works outside the checkout. Those labelled "once" do not depend on how
# this tree is built, so the sanitizer presets leave them out. Those labelled "slow" compile the core
# or every header once more, so only the test preset "slow" runs them.

set(json $<TARGET_PROPERTY:nlohmann_json::nlohmann_json,INTERFACE_INCLUDE_DIRECTORIES>)

function(devknowledge_packaging_test name script labels)
  add_test(NAME Packaging.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set(environment SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} CXX=${CMAKE_CXX_COMPILER}
                  CXXFLAGS=${CMAKE_CXX_FLAGS} JSON_INCLUDES=$<JOIN:${json},:>)
  set_tests_properties(Packaging.${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "packaging;${labels}" TIMEOUT 1200 SKIP_RETURN_CODE 77)
endfunction()

devknowledge_packaging_test(EveryHeaderCompilesAlone headers.sh "once;slow")
devknowledge_packaging_test(BuildingBlocksLinkNothingAndWrongFieldsDoNotCompile blocks.sh once)
devknowledge_packaging_test(EveryBlockInTheDocsCompiles docs.sh once)
devknowledge_packaging_test(TheInstallRecipeNeedsNoNinja recipe.sh once)
devknowledge_packaging_test(AParentIsLeftAsItWas subdirectory.sh "once;slow")
devknowledge_packaging_test(TwoDependenciesMayBothVendorUs vendored_twice.sh once)

if(TARGET with_emulator)
  set(emulator $<TARGET_FILE:with_emulator>)
  devknowledge_packaging_test(FetchContentFromAGitUrl fetchcontent.sh once ${emulator})
  devknowledge_packaging_test(OneIncludeBuildsTheCore one_include.sh "once;slow" ${emulator})
  if(DEVKNOWLEDGE_INSTALL)
    get_target_property(libraries devknowledge DEVKNOWLEDGE_LIBRARIES)
    list(REMOVE_ITEM libraries devknowledge)
    list(TRANSFORM libraries REPLACE "^devknowledge_" "")
    devknowledge_packaging_test(FindPackageAndPkgConfigFromAMovedPrefix installed.sh ""
                                ${emulator} ${libraries})
    if(TARGET devknowledge_tool)
      devknowledge_packaging_test(TheArchiveAndTheDebHoldAWorkingTool packages.sh once ${emulator})
      # Both run the install rules, which write to the build folder.
      set_tests_properties(Packaging.FindPackageAndPkgConfigFromAMovedPrefix
        Packaging.TheArchiveAndTheDebHoldAWorkingTool PROPERTIES RESOURCE_LOCK install)
    endif()
  endif()
endif()
