#include "gpu/engine/slice.h"

#include <cstring>

namespace warpcalc {

void Slice::Add(const Member& member) {
  members.push_back(member);
  layout.Add(member.shape, member.range.count);
  rounds = std::max(rounds, member.shape.rounds());
}

void Slice::Advance(uint32_t most_rounds) {
  upload = {upload.end(), std::min(window_bytes, layout.output_offset() - upload.end())};
  first_round = end_round;
  if (upload.end() == layout.output_offset())
    end_round += std::min(most_rounds, rounds - end_round);
  if (end_round == rounds)
    download = {download.end(), std::min(window_bytes, layout.output_bytes() - download.end())};
}

void Slice::Stage(std::byte* staging) const {
  const Member& lead = members.front();
  std::vector<Piece> pieces = layout.Pieces();
  if (lead.shape.input_at)
    pieces[0].input = buffer.slice + *lead.shape.input_at + lead.shape.input.For(lead.range.first);
  if (lead.shape.output_at) pieces[0].output = KeptOutput().first;
  if (is_first_step()) std::memcpy(staging, pieces.data(), pieces.size() * sizeof(Piece));
  if (lead.shape.input_at) return;
  if (window_bytes != kTooLarge) {
    const uint64_t first = std::max(upload.first, pieces[0].input);
    return lead.job->StageWindow(lead.range.first, first - pieces[0].input,
                                 {staging + (first - upload.first), upload.end() - first});
  }
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    member.job->Stage(member.range,
                      {staging + pieces[i].input, member.shape.input.For(member.range.count)});
  }
}

void Slice::Collect(const std::byte* staging) const {
  if (window_bytes != kTooLarge)
    return members[0].job->CollectWindow(members[0].range.first, download.first,
                                         {staging, download.count});
  const std::vector<Piece> pieces = layout.Pieces();
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (member.job == nullptr) continue;
    member.job->Collect(member.range, {staging + (pieces[i].output - layout.output_offset()),
                                       member.shape.output.For(member.range.count)});
  }
}

Batch Slice::AsBatch(std::byte* place) const {
  return {.memory = place,
          .units = layout.units(),
          .piece_count = static_cast<uint32_t>(members.size()),
          .variant = members.front().shape.variant,
          .first_round = first_round,
          .end_round = end_round,
          .kept = buffer.slice,
          .launch_data = members.front().shape.launch_data};
}

Range Slice::KeptOutput() const {
  const Member& lead = members.front();
  if (!lead.shape.output_at) return {};
  return {buffer.slice + *lead.shape.output_at + lead.shape.output.For(lead.range.first),
          lead.shape.output.For(lead.range.count)};
}

}  // namespace warpcalc
