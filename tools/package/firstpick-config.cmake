# find_package(firstpick) gives the target firstpick::firstpick: the C interface and its shared library.
if(NOT TARGET firstpick::firstpick)
  get_filename_component(_firstpick_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(firstpick::firstpick SHARED IMPORTED)
  set_target_properties(firstpick::firstpick PROPERTIES
    IMPORTED_LOCATION "${_firstpick_prefix}/lib/libfirstpick.so.1"
    IMPORTED_SONAME libfirstpick.so.1
    INTERFACE_INCLUDE_DIRECTORIES "${_firstpick_prefix}/include")
  unset(_firstpick_prefix)
endif()
