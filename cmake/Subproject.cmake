# What we do only when another project, the parent, has added us to its build.

# Says in one line which optional dependencies were taken because they happened to be there.
function(devknowledge_report_picked_up)
  if(devknowledge_picked_up)
    list(JOIN devknowledge_picked_up ", " packages)
    list(JOIN devknowledge_refusals " " options)
    message(STATUS "devknowledge: found and will link ${packages}; to refuse, set ${options}")
  endif()
endfunction()

# We are configured once, with the options of whoever adds us first, and FetchContent does not tell
# us of a second request. So this looks through the targets of <folder> and below for one that links
# an add-on which was not built, and names the option that builds it.
function(devknowledge_check_add_ons folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(links ${target} LINK_LIBRARIES)
    get_target_property(passed_on ${target} INTERFACE_LINK_LIBRARIES)
    foreach(link IN LISTS links passed_on)
      if(link MATCHES "^devknowledge::(testing|markdown|mirror|otel|grpc|sqlite|redis)$"
         AND NOT TARGET ${link})
        string(TOUPPER ${CMAKE_MATCH_1} part)
        # The leading space keeps CMake from wrapping the line.
        message(FATAL_ERROR " ${target} links ${link}, which was not built: set "
                            "DEVKNOWLEDGE_BUILD_${part}=ON before devknowledge is first added.")
      endif()
    endforeach()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child IN LISTS children)
    devknowledge_check_add_ons("${child}")
  endforeach()
endfunction()

# Takes out of the cache what project() and the searches for dependencies put there. It would steer
# a parent's own searches, and give our version to a parent that has none. The arguments name the
# entries that the parent had.
function(devknowledge_restore_cache)
  get_directory_property(entries CACHE_VARIABLES)
  list(REMOVE_ITEM entries ${ARGN})
  list(FILTER entries EXCLUDE REGEX "^(DEVKNOWLEDGE|devknowledge|FETCHCONTENT)_")
  # These belong to any language that was first enabled here, and to the install folders.
  list(FILTER entries EXCLUDE REGEX "^CMAKE_([^HP]|PLATFORM)")
  foreach(entry IN LISTS entries)
    unset(${entry} CACHE)
  endforeach()
endfunction()
