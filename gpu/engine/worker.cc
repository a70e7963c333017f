#include "gpu/engine/worker.h"

namespace warpcalc {
namespace {

absl::StatusOr<Timeline> RunInStaging(const Slice& slice, Stream& stream, std::byte* staging) {
  const Layout& layout = slice.layout;
  std::byte* const outputs = staging + layout.output_offset();
  slice.Stage(staging);
  std::fill(outputs, staging + layout.device_bytes(), std::byte{0});

  stream.Record(kStarted);
  stream.Record(kUploaded);
  stream.Launch(slice.kernel(), slice.AsBatch(staging));
  stream.Record(kComputed);
  stream.Record(kDownloaded);

  absl::StatusOr<Timeline> timeline = stream.Wait();
  if (timeline.ok()) slice.Collect(outputs);
  return timeline;
}

absl::StatusOr<Timeline> RunInLease(const Slice& slice, Stream& stream, std::byte* staging) {
  const Layout& layout = slice.layout;
  std::byte* const outputs = slice.memory.data() + layout.output_offset();
  if (slice.upload.count > 0) slice.Stage(staging);

  stream.Record(kStarted);
  if (slice.upload.count > 0)
    stream.Upload(slice.memory.data() + slice.upload.first, {staging, slice.upload.count});
  if (slice.is_first_step()) stream.Clear(outputs, layout.output_bytes() + layout.scratch_bytes());
  stream.Record(kUploaded);
  if (slice.computes()) stream.Launch(slice.kernel(), slice.AsBatch(slice.memory.data()));
  stream.Record(kComputed);
  if (slice.download.count > 0)
    stream.Download({staging, slice.download.count}, outputs + slice.download.first);
  stream.Record(kDownloaded);

  absl::StatusOr<Timeline> timeline = stream.Wait();
  if (timeline.ok() && slice.download.count > 0) slice.Collect(staging);
  return timeline;
}

}  // namespace

absl::StatusOr<Timeline> RunStep(Slice& slice, Stream& stream, DevicePool& device_pool,
                                 PinnedPool& pinned_pool) {
  const Layout& layout = slice.layout;
  const absl::StatusOr<Lease<PinnedPool>> staging =
      pinned_pool.Acquire(slice.in_staging ? layout.device_bytes()
                                           : std::min(layout.staging_bytes(), slice.window_bytes));
  if (!staging.ok()) return staging.status();
  if (slice.in_staging) return RunInStaging(slice, stream, staging->data());

  if (slice.is_first_step()) {
    absl::StatusOr<Lease<DevicePool>> memory = device_pool.Acquire(layout.device_bytes());
    if (!memory.ok()) return memory.status();
    slice.memory = *std::move(memory);
  }
  return RunInLease(slice, stream, staging->data());
}

}  // namespace warpcalc
