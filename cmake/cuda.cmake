# Sets WARPCALC_HAS_CUDA, and turns the language on if so.

set(WARPCALC_HAS_CUDA ${WARPCALC_CUDA})
if(WARPCALC_CUDA STREQUAL AUTO)
  include(CheckLanguage)
  check_language(CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    set(WARPCALC_HAS_CUDA OFF)
  endif()
endif()

if(WARPCALC_HAS_CUDA)
  # One architecture, with its PTX for later cards: this machine's, or else Hopper.
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                    OUTPUT_VARIABLE capability ERROR_QUIET)
    set(architecture 90)
    if(capability MATCHES "^([0-9]+)\\.([0-9])")
      set(architecture ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    endif()
    set(CMAKE_CUDA_ARCHITECTURES ${architecture} CACHE STRING "CUDA architectures")
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  enable_language(CUDA)
  find_package(CUDAToolkit 12.2 REQUIRED)
  if(CUDAToolkit_VERSION_MAJOR EQUAL 12) # its nvcc warns that CUDA 13 drops the V100
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-Wno-deprecated-gpu-targets>)
  endif()
  message(STATUS "warpcalc: CUDA ${CUDAToolkit_VERSION} for sm_${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "warpcalc: no CUDA; the server will compute on the CPU")
endif()
