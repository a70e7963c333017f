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

absl::StatusOr<Timeline> RunInLease(Slice& slice, Stream& stream, DevicePool& pool,
                                    std::byte* staging) {
  const Layout& layout = slice.layout;
  const bool is_new = slice.memory.data() == nullptr;
  if (is_new) {
    absl::StatusOr<Lease<DevicePool>> lease = pool.Acquire(slice.device_bytes());
    if (!lease.ok()) return lease.status();
    slice.memory = *std::move(lease);
  }
  std::byte* const memory = slice.memory.data();
  const auto clear = [&](Range bytes) {
    if (bytes.count > 0) stream.Clear(memory + bytes.first, bytes.count);
  };
  if (slice.upload.count > 0) slice.Stage(staging);

  stream.Record(kStarted);
  if (slice.upload.count > 0)
    stream.Upload(memory + slice.upload.first, {staging, slice.upload.count});
  if (slice.is_first_step()) {
    clear({layout.output_offset(), layout.output_bytes() + layout.scratch_bytes()});
    clear(is_new ? Range{slice.buffer.slice, slice.buffer.kept} : slice.KeptOutput());
  }
  stream.Record(kUploaded);
  if (slice.computes()) stream.Launch(slice.kernel(), slice.AsBatch(memory));
  stream.Record(kComputed);
  if (slice.download.count > 0)
    stream.Download({staging, slice.download.count},
                    memory + layout.output_offset() + slice.download.first);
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
  return slice.in_staging ? RunInStaging(slice, stream, staging->data())
                          : RunInLease(slice, stream, device_pool, staging->data());
}

}  // namespace warpcalc
