"""Big integers."""

from typing import Any, TypeAlias, Unpack

from numpy.typing import ArrayLike

from .._rpc.operation import Operation, OperationKeywords
from .._rpc.progress import Progress
from .._workloads.bigint import Integers, compute_rows, plain
from .._workloads.folds import batch_gcd, fold
from .._workloads.integer_forms import ByteOrder, FormKeywords, FormName
from .base import BaseClient

# An int or a numeral; a sequence, array or Series of them; or an array of fixed-width
# bytes. Results follow suit.
Ints: TypeAlias = Any


class BigintKeywords(OperationKeywords, FormKeywords, total=False):
    """The keywords of `bigint` that the other methods take too."""


class BigintMethods(BaseClient):
    def bigint(
        self,
        op: ArrayLike,
        a: Ints,
        b: Ints = None,
        m: Ints = None,
        *,
        floor: bool = True,
        form: FormName = "int",
        width: int | None = None,
        byteorder: ByteOrder = "big",
        timeout: float | None = None,
        progress: Progress = False,
    ) -> Integers:
        """Any mix of big-integer operations. A failed row has None and a status.

        The methods named after the operations return plain values instead, and raise
        RowError for a failed row. Nothing runs in constant time.

        Args:
            op: "add", "sub", "mul", "divmod", "modmul", "modexp", "modinv", "gcd",
                "isprime", "isqrt" or "pow", or one of those for each row.
            a: Integers, or decimal or 0x numerals. Or unsigned integers in an array of
                a type such as "V256". All columns broadcast together.
            b: Like `a`, with None where a row needs none.
            m: The modulus, likewise.
            floor: Quotients round down, as Python's do; otherwise towards zero.
            form: "decimal" or "hex" gives results as text, and "bytes" as such an
                array. A result that is negative or too wide for it raises OutOfRange.
            width: The bytes in each such result; by default as in the widest operand
                that is such an array.
            byteorder: Of those arrays, both operands and results.
        """
        writing = FormKeywords(form=form, width=width, byteorder=byteorder)
        with self._operation(timeout, progress) as operation:
            return compute_rows(operation, op, {"a": a, "b": b, "m": m}, floor, writing)

    def add(self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """a + b."""
        return plain(self.bigint("add", a, b, **keywords))

    def sub(self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """a - b."""
        return plain(self.bigint("sub", a, b, **keywords))

    def mul(self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """a * b."""
        return plain(self.bigint("mul", a, b, **keywords))

    def divmod(
        self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]
    ) -> tuple[Ints, Ints]:
        """a // b and a % b."""
        integers = self.bigint("divmod", a, b, **keywords)
        return plain(integers), plain(integers, "remainder")

    def modmul(
        self, a: Ints, b: Ints, m: Ints, **keywords: Unpack[BigintKeywords]
    ) -> Ints:
        """a * b % m."""
        return plain(self.bigint("modmul", a, b, m, **keywords))

    def modexp(
        self, a: Ints, b: Ints, m: Ints, **keywords: Unpack[BigintKeywords]
    ) -> Ints:
        """pow(a, b, m)."""
        return plain(self.bigint("modexp", a, b, m, **keywords))

    def modinv(self, a: Ints, m: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """pow(a, -1, m)."""
        return plain(self.bigint("modinv", a, None, m, **keywords))

    def gcd(self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """math.gcd(a, b)."""
        return plain(self.bigint("gcd", a, b, **keywords))

    def isprime(
        self,
        a: Ints,
        *,
        byteorder: ByteOrder = "big",
        **keywords: Unpack[OperationKeywords],
    ) -> Any:
        """Whether `a` passes the Baillie-PSW test, as no known composite does."""
        flags = self.bigint("isprime", a, byteorder=byteorder, **keywords)
        return plain(flags, dtype=bool)

    def isqrt(self, a: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """math.isqrt(a)."""
        return plain(self.bigint("isqrt", a, **keywords))

    def pow(self, a: Ints, b: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """a ** b, where b is not negative."""
        return plain(self.bigint("pow", a, b, **keywords))

    def sum(
        self,
        a: Ints,
        m: Ints = None,
        *,
        by: Any = None,
        **keywords: Unpack[BigintKeywords],
    ) -> Ints:
        """The sum of all of `a`, modulo `m` if that is given.

        With `by`, a key for each value, it is a dict of each key's own result.
        """
        with self._fold_operation(keywords) as operation:
            return fold(operation, "sum", a, m, by, keywords)

    def product(
        self,
        a: Ints,
        m: Ints = None,
        *,
        by: Any = None,
        **keywords: Unpack[BigintKeywords],
    ) -> Ints:
        """The product of all of `a`, modulo `m` if that is given.

        With `by`, a key for each value, it is a dict of each key's own result.
        """
        with self._fold_operation(keywords) as operation:
            return fold(operation, "product", a, m, by, keywords)

    def batch_gcd(self, a: Ints, **keywords: Unpack[BigintKeywords]) -> Ints:
        """Each value's greatest common divisor with the product of all the others.

        A value that occurs twice gets itself. One that is not positive raises RowError.
        """
        with self._fold_operation(keywords) as operation:
            return batch_gcd(operation, a, keywords)

    def _fold_operation(self, keywords: BigintKeywords) -> Operation:
        others: Any = {
            k: v for k, v in keywords.items() if k not in FormKeywords.__annotations__
        }
        return self._operation(**others)
