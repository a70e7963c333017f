"""Estimates and digits of pi."""

from typing import Literal, Unpack

from .._rpc.operation import OperationKeywords
from .._rpc.progress import Progress
from .._workloads.pi import PiEstimate, estimate_pi
from .._workloads.pi_digits import digits_of_pi
from .base import BaseClient


class PiMethods(BaseClient):
    def pi(
        self,
        samples: float | None = None,
        *,
        seed: int | None = None,
        first_sample: int | None = None,
        method: Literal["plain", "sobol"] | None = None,
        target_error: float | None = None,
        resume: PiEstimate | None = None,
        timeout: float | None = None,
        progress: Progress = False,
    ) -> PiEstimate:
        """Estimates pi from random points. The result depends on the arguments alone.

        Args:
            samples: How many, which may be written as 1e9. With a target, the most.
            seed: Of 64 bits; drawn afresh by default.
            first_sample: Where the range of samples starts; 0 by default.
            method: "plain", the default, or "sobol".
            target_error: Stop once the 95% interval's half-width is at most this.
            resume: An earlier run to go on from. `samples` includes its own.
        """
        with self._operation(timeout, progress) as operation:
            return estimate_pi(
                operation, samples, seed, first_sample, method, target_error, resume
            )

    def pi_digits(self, n: float, **keywords: Unpack[OperationKeywords]) -> str:
        """Pi as "3." and `n` decimals, cut and not rounded. `n` may be written as 1e6."""
        with self._operation(**keywords) as operation:
            return digits_of_pi(operation, n)
