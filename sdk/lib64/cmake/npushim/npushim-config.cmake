# find_package(npushim) gives a target npushim::NAME for each library in this tree, npushim::gtest,
# npushim_add_operators and npushim_add_test.

get_filename_component(npushim_ROOT_DIR "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(npushim_ROOT_DIR "${npushim_ROOT_DIR}/../../../.." ABSOLUTE)

if(NOT TARGET npushim::cli)
  add_executable(npushim::cli IMPORTED)
  set_target_properties(npushim::cli PROPERTIES IMPORTED_LOCATION "${npushim_ROOT_DIR}/bin/npushim")

  # The tree's own path must not be read as a pattern, or as a list.
  string(REGEX REPLACE "([][*?])" "[\\1]" _npushim_pattern "${npushim_ROOT_DIR}")
  file(GLOB _npushim_libraries RELATIVE "${npushim_ROOT_DIR}" "${_npushim_pattern}/lib64/lib*.so")
  file(GLOB _npushim_drivers RELATIVE "${npushim_ROOT_DIR}" "${_npushim_pattern}/hal/lib/lib*.so")
  # A linker script, in trees for an old glibc.
  list(FILTER _npushim_libraries EXCLUDE REGEX "/libtiling_api.so$")
  foreach(_npushim_library IN LISTS _npushim_libraries _npushim_drivers)
    get_filename_component(_npushim_file "${_npushim_library}" NAME)
    string(REGEX REPLACE "^lib(.*)\\.so$" "npushim::\\1" _npushim_target "${_npushim_file}")
    if(NOT TARGET ${_npushim_target})
      add_library(${_npushim_target} SHARED IMPORTED)
      set_target_properties(${_npushim_target} PROPERTIES
        IMPORTED_LOCATION "${npushim_ROOT_DIR}/${_npushim_library}"
        IMPORTED_SONAME "${_npushim_file}"
        INTERFACE_INCLUDE_DIRECTORIES "${npushim_ROOT_DIR}/include")
    endif()
  endforeach()

  # Static, as the vendor's is. It opens libnpushim.so at run time, which the run path leads it to.
  add_library(npushim::tiling_api STATIC IMPORTED)
  set_target_properties(npushim::tiling_api PROPERTIES
    IMPORTED_LOCATION "${npushim_ROOT_DIR}/lib64/libtiling_api.a"
    IMPORTED_LINK_INTERFACE_LANGUAGES CXX
    INTERFACE_LINK_LIBRARIES "npushim::npushim;${CMAKE_DL_LIBS}")

  # Linked into a GoogleTest program, it makes a finding fail the case that made it.
  add_library(npushim::gtest INTERFACE IMPORTED)
  set_target_properties(npushim::gtest PROPERTIES
    INTERFACE_SOURCES "${npushim_ROOT_DIR}/share/npushim/gtest.cpp"
    INTERFACE_INCLUDE_DIRECTORIES "${npushim_ROOT_DIR}/include"
    INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
  unset(_npushim_pattern)
  unset(_npushim_libraries)
  unset(_npushim_drivers)
  unset(_npushim_file)
  unset(_npushim_target)
endif()

# npushim_add_operators(TARGET directory [option...])
#
# Builds the directory's op_host and op_kernel with `npushim build-op`, which gets the options. A program that links
# the target can call the operators.
function(npushim_add_operators name directory)
  get_filename_component(directory "${directory}" ABSOLUTE)
  set(vendor customize)
  if(";${ARGN}" MATCHES ";--vendor[=;]([^;]+)")
    set(vendor "${CMAKE_MATCH_1}")
  endif()
  set(package "${CMAKE_CURRENT_BINARY_DIR}/${name}/vendors/${vendor}")
  set(library "${package}/op_api/lib/libcust_opapi.so")
  # A program can link only one library of each soname, so only the first target has the vendor's.
  get_property(is_taken GLOBAL PROPERTY _NPUSHIM_HAS_OPERATORS)
  set_property(GLOBAL PROPERTY _NPUSHIM_HAS_OPERATORS TRUE)
  set(soname libcust_opapi.so)
  if(is_taken)
    set(soname "libcust_opapi_${name}.so")
  endif()
  set(link "${CMAKE_CURRENT_BINARY_DIR}/${name}/${soname}")
  add_custom_target(${name}_package ALL BYPRODUCTS "${library}" "${link}"
    COMMAND npushim::cli build-op "${directory}" --out "${CMAKE_CURRENT_BINARY_DIR}/${name}" "--soname=${soname}" ${ARGN}
    COMMAND "${CMAKE_COMMAND}" -E create_symlink "${library}" "${link}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" VERBATIM USES_TERMINAL)
  # The generated headers have no names yet. A source that includes this empty one is compiled again when they change.
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/${name}/built.h")
  add_custom_command(OUTPUT "${stamp}" COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}" DEPENDS ${name}_package "${library}" VERBATIM)
  add_custom_target(${name}_headers DEPENDS "${stamp}")

  add_library(${name} SHARED IMPORTED GLOBAL)
  add_dependencies(${name} ${name}_headers)
  set_target_properties(${name} PROPERTIES
    NPUSHIM_PACKAGE "${package}"
    INTERFACE_COMPILE_OPTIONS "-include${stamp};-I${package}/op_api/include"
    IMPORTED_LOCATION "${link}"
    INTERFACE_LINK_LIBRARIES "npushim::nnopbase;npushim::ascendcl")
endfunction()

# npushim_add_test(NAME name COMMAND program [argument...]
#                  [MACHINE name-or-file] [RANKS count] [CHECK level] [SCHEDULE order] [FAULT spec] [STRICT]
#                  [REPORT file] [TRACE file] [KERNELS library] [OPERATORS target...] [OPTIONS option...]
#                  [ENVIRONMENT name=value...] [WORKING_DIRECTORY directory])
#
# Adds a test that runs under `npushim run`, so an error finding fails it. The program and KERNELS may be
# targets. A relative machine file is looked for beside the calling CMakeLists.txt.
function(npushim_add_test)
  set(passed_on MACHINE CHECK SCHEDULE FAULT REPORT TRACE KERNELS)
  cmake_parse_arguments(PARSE_ARGV 0 ARG "STRICT" "NAME;RANKS;WORKING_DIRECTORY;${passed_on}" "COMMAND;OPERATORS;OPTIONS;ENVIRONMENT")
  if(NOT DEFINED ARG_NAME OR NOT DEFINED ARG_COMMAND)
    message(FATAL_ERROR "npushim_add_test needs a NAME and a COMMAND")
  elseif(DEFINED ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "npushim_add_test does not take: ${ARG_UNPARSED_ARGUMENTS}")
  elseif(DEFINED ARG_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "npushim_add_test needs a value for: ${ARG_KEYWORDS_MISSING_VALUES}")
  endif()

  list(GET ARG_COMMAND 0 program)
  if(TARGET "${program}")
    list(REMOVE_AT ARG_COMMAND 0)
    list(INSERT ARG_COMMAND 0 "$<TARGET_FILE:${program}>")
  endif()
  if(TARGET "${ARG_KERNELS}")
    set(ARG_KERNELS "$<TARGET_FILE:${ARG_KERNELS}>")
  endif()
  if(DEFINED ARG_MACHINE AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_MACHINE}"
     AND NOT IS_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_MACHINE}")
    set(ARG_MACHINE "${CMAKE_CURRENT_SOURCE_DIR}/${ARG_MACHINE}")
  endif()

  set(options "--test=${ARG_NAME}" "${ARG_OPTIONS}")
  foreach(keyword IN LISTS passed_on)
    if(DEFINED ARG_${keyword})
      string(TOLOWER "${keyword}" flag)
      string(REPLACE ";" "\;" value "${ARG_${keyword}}")
      list(APPEND options "--${flag}=${value}")
    endif()
  endforeach()
  if(ARG_STRICT)
    list(APPEND options --strict)
  endif()
  if(DEFINED ARG_RANKS)
    list(APPEND options -n "${ARG_RANKS}")
  endif()

  set(packages)
  foreach(operators IN LISTS ARG_OPERATORS)
    list(APPEND packages "$<TARGET_PROPERTY:${operators},NPUSHIM_PACKAGE>")
  endforeach()
  if(packages)
    list(JOIN packages : packages)
    list(APPEND ARG_ENVIRONMENT "ASCEND_CUSTOM_OPP_PATH=${packages}")
  endif()

  add_test(NAME "${ARG_NAME}" COMMAND npushim::cli run ${options} -- ${ARG_COMMAND})
  foreach(property ENVIRONMENT WORKING_DIRECTORY)
    if(DEFINED ARG_${property})
      set_tests_properties("${ARG_NAME}" PROPERTIES ${property} "${ARG_${property}}")
    endif()
  endforeach()
endfunction()
