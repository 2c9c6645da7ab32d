# These tests use only the vendors' API, so they also build against a real SDK.
file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(directory "${part}" DIRECTORY)
  add_subdirectory("${directory}")
endforeach()
