#include "warpcalc/risk.h"

#include <cmath>
#include <mutex>

#include "absl/strings/str_format.h"
#include "client/cpp/calls.h"
#include "client/cpp/in_flight.h"
#include "client/cpp/workloads/book.h"
#include "client/cpp/workloads/risk_chunks.h"

namespace warpcalc::client {
namespace {

using Grouping = RiskChunks::Grouping;
using Reply = v1::RiskResponse;

struct Greek {
  double GroupRisk::* sum;
  const google::protobuf::RepeatedField<double>& (Reply::*column)() const;
};

constexpr Greek kGreeks[] = {{&GroupRisk::delta, &Reply::delta},
                             {&GroupRisk::gamma, &Reply::gamma},
                             {&GroupRisk::theta, &Reply::theta},
                             {&GroupRisk::vega, &Reply::vega},
                             {&GroupRisk::rho, &Reply::rho},
                             {&GroupRisk::cash_delta, &Reply::cash_delta},
                             {&GroupRisk::cash_gamma, &Reply::cash_gamma}};

void AddFailures(uint64_t count, const FailedPosition& first, GroupRisk& to) {
  to.failed += count;
  if (!to.first_failure || first.row < to.first_failure->row) to.first_failure = first;
}

// Sends a source's positions in chunks, and adds the replies to their groups' sums.
class RiskRun {
 public:
  // Of some positions, in the order in which they were sent.
  struct Rows {
    std::span<const uint64_t> numbers;
    std::span<const uint32_t> groups;
  };
  using Take = std::function<absl::Status(const Reply&, Rows)>;

  RiskRun(const Source<PositionBatch>& source, const Scenarios& scenarios,
          const RiskSettings& settings, Grouping grouping)
      : chunks_(source, scenarios, grouping), count_(scenarios.list.size()), settings_(settings) {}

  // `take` gets each reply once, in order, and only if it fits its rows.
  absl::Status Run(const Client& client, const Take& take) {
    if (absl::Status status = chunks_.CheckScenarios(); !status.ok()) return status;
    const absl::Status status = CallForEachChunk<v1::RiskStreamRequest, v1::RiskStreamResponse>(
        client, "RiskStream", Source<v1::RiskRequest>([&](auto& chunk) { return Send(chunk); }),
        Sink<Reply>([&](const Reply& reply) { return Answer(reply, take); }),
        [this, done = uint64_t{0}](const v1::RiskStreamResponse& reply) mutable {
          const uint64_t end = reply.first_row() + reply.batch().rows();
          if (end <= done || !settings_.progress) return;  // an earlier try came this far
          const std::scoped_lock lock(progress_mutex_);
          settings_.progress(reply.batch().usage(), end - std::exchange(done, end));
        });
    if (!status.ok() || sent_.oldest() == nullptr) return status;
    return absl::InternalError("the server left positions unanswered");
  }

  // The sums over no positions.
  GroupRisk Zero() const {
    GroupRisk zero{.pnl = std::vector<double>(count_)};
    for (const Greek& greek : kGreeks) zero.*greek.sum = settings_.greeks ? 0 : NAN;
    return zero;
  }

  // `sums_of(group)` is where a group's sums are kept.
  template <class SumsOf>
  void Add(const Reply& reply, Rows rows, const SumsOf& sums_of) const {
    const double* pnl = reply.pnl().data();
    for (int i = 0; i < reply.group_size(); ++i) {
      GroupRisk& sums = sums_of(reply.group(i));
      sums.value += reply.value(i);
      for (double& sum : sums.pnl) sum += *pnl++;
      if (!settings_.greeks) continue;
      for (const auto& [sum, column] : kGreeks) sums.*sum += (reply.*column)()[i];
    }
    for (const v1::RiskFailure& failure : reply.failures()) {
      FailedPosition position{.row = rows.numbers[failure.row()], .status = failure.status()};
      if (failure.scenario() > 0) position.scenario = failure.scenario() - 1;
      AddFailures(1, position, sums_of(rows.groups[failure.row()]));
    }
  }

 private:
  struct Sent {
    std::vector<uint64_t> numbers;
    std::vector<uint32_t> groups;
  };

  absl::StatusOr<bool> Send(v1::RiskRequest& chunk) {
    Sent sent;
    absl::StatusOr<bool> more = chunks_.Next(chunk, sent.numbers);
    if (!more.value_or(false)) return more;
    chunk.mutable_options()->set_greeks(settings_.greeks);
    const size_t rows = sent.numbers.size();
    sent.groups.assign(chunk.group().begin(), chunk.group().end());
    sent.groups.resize(rows, chunk.group().empty() ? 0 : chunk.group(0));
    sent_.Sent(std::move(sent), rows);
    return true;
  }

  absl::Status Answer(const Reply& reply, const Take& take) {
    const Sent* const sent = sent_.oldest();
    const size_t first = sent_.answered();
    if (sent == nullptr || reply.rows() > sent->numbers.size() - first)
      return absl::InternalError("the server answered more positions than were sent");
    const Rows rows{std::span(sent->numbers).subspan(first, reply.rows()),
                    std::span(sent->groups).subspan(first, reply.rows())};
    if (!Fits(reply, rows))
      return absl::InternalError("the server's sums do not fit the positions");
    const absl::Status status = take(reply, rows);
    sent_.Answered(reply.rows());
    return status;
  }

  bool Fits(const Reply& reply, Rows rows) const {
    std::vector<uint32_t> groups(rows.groups.begin(), rows.groups.end());
    std::ranges::sort(groups);
    groups.erase(std::ranges::unique(groups).begin(), groups.end());
    const auto is_given = [&](const Greek& greek) {
      return !settings_.greeks || (reply.*greek.column)().size() == reply.group_size();
    };
    const auto is_known = [&](const v1::RiskFailure& failure) {
      return failure.row() < reply.rows() && failure.scenario() <= count_;
    };
    return std::ranges::equal(reply.group(), groups) && reply.value_size() == reply.group_size() &&
           std::cmp_equal(reply.pnl_size(), groups.size() * count_) &&
           std::ranges::all_of(kGreeks, is_given) &&
           std::ranges::all_of(reply.failures(), is_known);
  }

  RiskChunks chunks_;
  const size_t count_;  // of scenarios
  const RiskSettings& settings_;
  InFlight<Sent> sent_;
  std::mutex progress_mutex_;  // is held while settings_.progress runs
};

absl::Status CheckGroups(const v1::RiskRequest& batch, size_t scenarios) {
  const size_t most = kMostRiskBytes / (sizeof(GroupRisk) + scenarios * sizeof(double));
  if (batch.group().empty() || std::ranges::max(batch.group()) < most) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrFormat("there are more than %d groups, which is the most whose sums fit in %d MiB "
                      "under %d scenarios; use fewer, or ask for each position's own results",
                      most, kMostRiskBytes >> 20, scenarios));
}

}  // namespace

absl::StatusOr<v1::RiskResponse> Client::Risk(const v1::RiskRequest& request) const {
  return CallUnary<v1::RiskResponse>(*this, "Risk", request);
}

absl::Status Client::RiskStream(const Source<v1::RiskRequest>& source,
                                const Sink<v1::RiskResponse>& sink) const {
  return CallForEachChunk<v1::RiskStreamRequest, v1::RiskStreamResponse>(*this, "RiskStream",
                                                                         source, sink);
}

void GroupRisk::Add(const GroupRisk& more) {
  value += more.value;
  for (const Greek& greek : kGreeks) this->*greek.sum += more.*greek.sum;
  pnl.resize(more.pnl.size());
  std::ranges::transform(pnl, more.pnl, pnl.begin(), std::plus());
  if (more.first_failure) AddFailures(more.failed, *more.first_failure, *this);
}

absl::StatusOr<Risks> RiskOfBatches(const Client& client, const Source<PositionBatch>& source,
                                    const Scenarios& scenarios, const RiskSettings& settings) {
  const Source<PositionBatch> checked = [&](PositionBatch& batch) -> absl::StatusOr<bool> {
    absl::StatusOr<bool> more = source(batch);
    if (!more.value_or(false)) return more;
    const absl::Status status = CheckGroups(batch.columns, scenarios.list.size());
    return status.ok() ? more : status;
  };
  RiskRun run(checked, scenarios, settings, Grouping::kAsGiven);
  Risks all;
  const absl::Status status = run.Run(client, [&](const Reply& reply, RiskRun::Rows rows) {
    run.Add(reply, rows, [&](size_t group) -> GroupRisk& {
      if (group >= all.groups.size()) all.groups.resize(group + 1, run.Zero());
      return all.groups[group];
    });
    Append(reply.usage(), all.usage);
    return absl::OkStatus();
  });
  if (!status.ok()) return status;
  return all;
}

absl::Status RiskOfEachPosition(const Client& client, const Source<PositionBatch>& source,
                                const Scenarios& scenarios, const Sink<GroupRisk>& sink,
                                const RiskSettings& settings) {
  RiskRun run(source, scenarios, settings, Grouping::kEachPosition);
  std::vector<GroupRisk> positions;
  return run.Run(client, [&](const Reply& reply, RiskRun::Rows rows) {
    positions.assign(reply.rows(), run.Zero());
    run.Add(reply, rows,
            [&](size_t group) -> GroupRisk& { return positions[group - rows.groups.front()]; });
    absl::Status status;
    for (const GroupRisk& position : positions) status = status.ok() ? sink(position) : status;
    return status;
  });
}

absl::StatusOr<Risks> Risk(const Client& client, const Positions& positions,
                           const Scenarios& scenarios, const RiskSettings& settings) {
  using Request = v1::RiskRequest;
  if (absl::Status status = CheckRiskModel(positions.book.model); !status.ok()) return status;
  std::vector options = {
      ColumnOf("volatility", positions.volatility, &v1::PriceRequest::mutable_volatility)};
  if (const auto rows = AddBook(positions.book, options); !rows.ok()) return rows.status();
  std::vector columns = {
      ColumnOf("quantity", positions.quantity, &Request::mutable_quantity),
      ColumnOf("multiplier", positions.multiplier, &Request::mutable_multiplier,
               /*required=*/false),
      ColumnOf("group", positions.group, &Request::mutable_group, /*required=*/false),
      ColumnOf("underlying", positions.underlying, &Request::mutable_underlying,
               /*required=*/false)};
  for (const Column<v1::PriceRequest>& column : options) {
    columns.push_back({column.name, column.size, column.required,
                       [&](Chunk chunk, Request& to) { column.pack(chunk, *to.mutable_options()); },
                       column.bytes_of});
  }
  const absl::StatusOr<size_t> rows = CountRows(columns);
  if (!rows.ok()) return rows.status();
  const Source<Request> batches = InChunks(columns, *rows);
  return RiskOfBatches(
      client, [&](PositionBatch& batch) { return batches(batch.columns); }, scenarios, settings);
}

}  // namespace warpcalc::client
