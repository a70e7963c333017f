"""Pi: ranges of samples, each resumed from its own counts, and then added up."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from .._arrays.columns import whole_number
from .._arrays.keys import choice
from .._errors import invalid
from .._rpc import wire
from .._rpc.chunks import by_count
from .._rpc.operation import Operation
from .._rpc.schema import Message, message, name_of, numbers, parsed

_END = 2**64  # of the samples, and of the seeds
_FEWEST_SAMPLES = 2**26  # in a range
_RANGES_PER_CALL = 4  # of those in flight, so that faster servers take more


@dataclass(frozen=True)
class PiEstimate:
    """A run's estimate and 95% interval.

    `stop` is "samples", "target_error" or "work_limit". Only "sobol" has replicates.
    """

    estimate: float
    low: float
    high: float
    samples: int
    hits: int
    seed: int
    first_sample: int
    method: str
    stop: str
    replicate_hits: tuple[int, ...] = field(repr=False)


class _Range:
    """A request whose `counted` follows its replies."""

    method = "PiStream"
    resumes = True

    def __init__(self, operation: Operation, **fields: object) -> None:
        self._meter = operation.meter
        self._request = message("PiStreamRequest", run=fields)
        self.last_reply: Message = message("PiResponse")

    def requests(self) -> bytes:
        return wire.encode(self._request, {})

    def take(self, data: bytes) -> Message:
        run, counted = parsed("PiStreamResponse", data).run, self._request.run.counted
        self._meter.advance(run.samples - counted.samples)
        counted.CopyFrom(_sum_of([run]))
        self.last_reply = run
        return run.usage


def _sum_of(runs: Sequence[Any]) -> Message:
    replicates = zip(*(run.replicate_hits for run in runs), strict=True)
    return message(
        "PiCounts",
        samples=sum(run.samples for run in runs),
        hits=sum(run.hits for run in runs),
        replicate_hits=list(map(sum, replicates)),
    )


def _setting(name: str, given: Any, resume: PiEstimate | None, default: Any) -> Any:
    if resume is None:
        return default if given is None else given
    earlier = getattr(resume, name)
    if given not in (None, earlier):
        raise invalid(name, repr(given), f"{earlier!r}, as in the run to resume")
    return earlier


def estimate_pi(
    operation: Operation,
    samples: float | None,
    seed: int | None,
    first_sample: int | None,
    method: str | None,
    target_error: float | None,
    resume: PiEstimate | None,
) -> PiEstimate:
    seed = _setting("seed", seed, resume, secrets.randbelow(_END))
    first = _setting("first_sample", first_sample, resume, 0)
    first = whole_number("first_sample", first, 0, _END - 1)
    method = _setting("method", method, resume, "plain")
    shared = {
        "seed": whole_number("seed", seed, 0, _END - 1),
        "method": choice("method", method, numbers("PiMethod")),
    }
    counts: list[Any] = [] if resume is None else [resume]
    done = 0 if resume is None else resume.samples
    if samples is not None:
        most = min(_END - first, _END - 1)
        samples = whole_number("samples", samples, max(done, 1), most)
    elif target_error is None:
        raise invalid("samples", "nothing", "a count, or a target_error")

    def run(**fields: object) -> Message:
        exchange = _Range(operation, **shared, **fields)
        operation.run(exchange)
        wire.expect(exchange.last_reply.stop != 0)
        return exchange.last_reply

    operation.meter.begin(samples and samples - done, "samples")
    # Where a run to a target stops depends on all the samples before, so it is not cut.
    if samples and target_error is None and samples - done > _FEWEST_SAMPLES:
        ways = _RANGES_PER_CALL * operation.parallel
        counts += operation.map(
            lambda one: run(
                first_sample=first + one.start, samples=one.stop - one.start
            ),
            by_count(range(done, samples), ways, _FEWEST_SAMPLES, _END),
        )
    whole = run(
        first_sample=first,
        samples=samples,
        target_error=target_error,
        counted=_sum_of(counts),
    )
    return PiEstimate(
        estimate=whole.estimate,
        low=whole.low,
        high=whole.high,
        samples=whole.samples,
        hits=whole.hits,
        seed=whole.seed,
        first_sample=first,
        method=name_of("PiMethod", shared["method"]),
        stop=name_of("PiStop", whole.stop),
        replicate_hits=tuple(whole.replicate_hits),
    )
