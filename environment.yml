# Everything the build and the tests need. `./run` installs it into .deps/, with `aarch64`
# for `64` on Arm, and with CUDA 12.9 where the driver or the card is too old for 13.
name: warpcalc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx_linux-64=14
  - sysroot_linux-64=2.28
  - cmake=4
  - ninja=1.13
  - pkg-config
  - patchelf
  - libgrpc=1.83.1
  - prometheus-cpp=1.3.0
  - gmp=6.3.0
  - cli11=2.7
  - icu=78
  - spdlog=1.17
  - nlohmann_json=3.12
  - gtest=1.18
  - grpcurl=1.9
  # `./run --cpu` leaves out the lines from here on.
  - cuda-version=13.0
  - cuda-nvcc=13.0
  - cuda-cudart-static=13.0
  - cuda-cccl=13.0
  - libcurand-dev
