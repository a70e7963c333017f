#include "gpu/engine/worker.h"

namespace warpcalc {

absl::StatusOr<Timeline> RunStep(Slice& slice, Stream& stream, DevicePool& device_pool,
                                 PinnedPool& pinned_pool) {
  const Layout& layout = slice.layout;
  const absl::StatusOr<Lease<PinnedPool>> staging =
      pinned_pool.Acquire(std::min(layout.staging_bytes(), slice.part_bytes));
  if (!staging.ok()) return staging.status();

  if (slice.is_first_step()) {
    absl::StatusOr<Lease<DevicePool>> memory = device_pool.Acquire(layout.device_bytes());
    if (!memory.ok()) return memory.status();
    slice.memory = *std::move(memory);
  }
  if (slice.upload.count > 0) slice.Stage(staging->get());
  std::byte* const outputs = slice.memory.get() + layout.output_offset();

  stream.Record(kStarted);
  if (slice.upload.count > 0)
    stream.Upload(slice.memory.get() + slice.upload.first, {staging->get(), slice.upload.count});
  if (slice.is_first_step()) stream.Clear(outputs, layout.output_bytes() + layout.scratch_bytes());
  stream.Record(kUploaded);
  if (slice.computes()) stream.Launch(slice.kernel(), slice.AsBatch());
  stream.Record(kComputed);
  if (slice.download.count > 0)
    stream.Download({staging->get(), slice.download.count}, outputs + slice.download.first);
  stream.Record(kDownloaded);

  absl::StatusOr<Timeline> timeline = stream.Wait();
  if (timeline.ok() && slice.download.count > 0) slice.Collect(staging->get());
  return timeline;
}

}  // namespace warpcalc
