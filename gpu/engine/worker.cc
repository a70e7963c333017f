#include "gpu/engine/worker.h"

namespace warpcalc {

absl::StatusOr<Timeline> RunStep(Slice& slice, Stream& stream, DevicePool& device_pool,
                                 PinnedPool& pinned_pool) {
  const Layout& layout = slice.layout;
  const absl::StatusOr<Lease<PinnedPool>> staging = pinned_pool.Acquire(layout.staging_bytes());
  if (!staging.ok()) return staging.status();

  if (slice.is_first_step()) {
    absl::StatusOr<Lease<DevicePool>> memory = device_pool.Acquire(layout.device_bytes());
    if (!memory.ok()) return memory.status();
    slice.memory = *std::move(memory);
    slice.Stage(staging->get());
  }
  std::byte* const outputs = slice.memory.get() + layout.output_offset();

  stream.Record(kStarted);
  if (slice.is_first_step()) {
    stream.Upload(slice.memory.get(), {staging->get(), layout.output_offset()});
    stream.Clear(outputs, layout.output_bytes() + layout.scratch_bytes());
  }
  stream.Record(kUploaded);
  stream.Launch(slice.kernel(), slice.AsBatch());
  stream.Record(kComputed);
  if (slice.is_last_step()) stream.Download({staging->get(), layout.output_bytes()}, outputs);
  stream.Record(kDownloaded);

  absl::StatusOr<Timeline> timeline = stream.Wait();
  if (timeline.ok() && slice.is_last_step()) slice.Collect(staging->get());
  return timeline;
}

}  // namespace warpcalc
