# Flags and output folders for every target.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include_directories(${PROJECT_SOURCE_DIR})
# NDEBUG in every build type: the prebuilt Abseil and gRPC do not link without it.
add_compile_definitions(NDEBUG WARPCALC_VERSION="${PROJECT_VERSION}")
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")
if(WARPCALC_WERROR)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Werror>
                      $<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>)
endif()

if(WARPCALC_SANITIZE)
  set(sanitizers -fsanitize=thread)
  if(NOT WARPCALC_SANITIZE STREQUAL thread)
    # The exceptions and NDEBUG_SANITIZER keep Abseil's headers in step with its prebuilt libraries.
    set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all
                   -fno-sanitize=null,nonnull-attribute,returns-nonnull-attribute)
    add_compile_definitions(NDEBUG_SANITIZER)
  endif()
  if(WARPCALC_SANITIZE STREQUAL fuzz)
    add_compile_options(-fsanitize=fuzzer-no-link -fclang-abi-compat=17)  # names as g++ gives them
  endif()
  add_compile_options(${sanitizers} -O1 -g1)
  add_link_options(${sanitizers})
endif()

# For sources that only wire libraries together: they compile in about half the time. GCC refuses a
# header that was precompiled at another level.
function(warpcalc_optimise_lightly)
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endfunction()
