#include "gpu/engine/slice.h"

#include <cstring>

namespace warpcalc {

void Slice::Add(const Member& member) {
  members.push_back(member);
  layout.Add(member.shape, member.range.count);
  rounds = std::max(rounds, member.shape.rounds);
}

void Slice::Stage(std::byte* staging) const {
  const std::vector<Piece> pieces = layout.Pieces();
  std::memcpy(staging, pieces.data(), pieces.size() * sizeof(Piece));
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    member.job->Stage(member.range,
                      {staging + pieces[i].input, member.shape.input.For(member.range.count)});
  }
}

void Slice::Collect(const std::byte* staging) const {
  const std::vector<Piece> pieces = layout.Pieces();
  for (size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (member.job == nullptr) continue;
    member.job->Collect(member.range, {staging + (pieces[i].output - layout.output_offset()),
                                       member.shape.output.For(member.range.count)});
  }
}

Batch Slice::AsBatch() const {
  return {.memory = memory.get(),
          .units = layout.units(),
          .piece_count = static_cast<uint32_t>(members.size()),
          .variant = members.front().shape.variant,
          .first_round = first_round,
          .end_round = end_round};
}

}  // namespace warpcalc
