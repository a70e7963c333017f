add_library(warpcalc_gpu STATIC
  core/error.cc
  device/cpu_device.cc device/device_pool.cc device/pinned_pool.cc
  engine/busy_time.cc engine/cost_model.cc engine/engine.cc engine/fair_share.cc
  engine/layout.cc engine/scheduler.cc engine/slice.cc engine/worker.cc
  bigint/calculator.cc bigint/class_job.cc bigint/cpu.cc bigint/decimal_jobs.cc bigint/fold.cc
  bigint/row_class.cc bigint/shared_base.cc bigint/text.cc
  bigint/huge/cpu.cc bigint/huge/decimal.cc bigint/huge/divisor.cc bigint/huge/launch.cc
  bigint/huge/newton.cc bigint/huge/plan.cc bigint/huge/plan_job.cc bigint/huge/powers.cc
  bigint/huge/size_class.cc bigint/tree/batch_gcd.cc bigint/tree/product_tree.cc
  pi/cpu.cc pi/estimate.cc pi/job.cc pi/run.cc pi/sobol_job.cc
  pi_digits/bellard_job.cc pi_digits/cpu.cc pi_digits/expansion.cc pi_digits/series.cc
  pricing/book_job.cc pricing/job_set.cc pricing/pricer.cc pricing/shapes.cc
  pricing/boundary/cpu.cc pricing/formula/cpu.cc pricing/grid/cpu.cc pricing/slow_grid/cpu.cc
  pricing/tree/cpu.cc pricing/implied/dip_search.cc pricing/implied/solver.cc
  pricing/bachelier/cpu.cc pricing/heston/cpu.cc
  pricing/model/option.cc pricing/model/owned_book.cc
  pricing/paths/bumps.cc pricing/paths/cpu.cc pricing/paths/estimate.cc pricing/paths/plan.cc
  pricing/paths/run_job.cc pricing/paths/simulator.cc pricing/paths/payoffs/basket.cc
  pricing/risk/cpu.cc pricing/risk/revaluer.cc pricing/risk/shock_table.cc pricing/risk/tile_job.cc
  pricing/risk/tiling.cc
  scan/cpu.cc scan/job.cc scan/progress.cc scan/stretch.cc)
# These promise the same bits on every processor, so no product may be fused with a sum.
set_source_files_properties(pi/estimate.cc scan/cpu.cc scan/progress.cc
  PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
target_link_libraries(warpcalc_gpu PUBLIC
  absl::cord absl::status absl::statusor absl::str_format absl::strings PkgConfig::gmp Threads::Threads)
# Lets sqrt be inlined. No flag here may change a floating-point result.
target_compile_options(warpcalc_gpu PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>)

if(WARPCALC_HAS_CUDA)
  target_sources(warpcalc_gpu PRIVATE
    device/cuda_device.cc device/cuda_error.cc device/cuda_probe.cu device/cuda_stream.cc
    bigint/huge/kernel.cu bigint/warp/arithmetic_kernel.cu bigint/warp/gcd_kernel.cu
    bigint/warp/power_kernel.cu bigint/warp/prime_kernel.cu bigint/warp/table_kernel.cu
    bigint/tree/gather_kernel.cu
    pi/kernel.cu pi/sobol_kernel.cu pi_digits/kernel.cu scan/kernel.cu
    pricing/bachelier/kernel.cu pricing/heston/kernel.cu
    pricing/boundary/kernel.cu pricing/formula/kernel.cu pricing/grid/kernel.cu
    pricing/paths/kernel.cu
    pricing/risk/kernel.cu pricing/slow_grid/kernel.cu pricing/tree/kernel.cu)
  # Lets kernels use std::span and std::array.
  target_compile_options(warpcalc_gpu PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr>)
  target_link_libraries(warpcalc_gpu PUBLIC CUDA::cudart_static)
else()
  target_sources(warpcalc_gpu PRIVATE no_cuda.cc)
endif()
