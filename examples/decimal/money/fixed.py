"""Fixed-point arithmetic, in C if that is there: just as the standard library's decimal does it."""

try:
    from money._fixed import compound  # type: ignore[import-not-found]

    IMPLEMENTATION = "C extension"
except ImportError:
    IMPLEMENTATION = "pure Python"

    def compound(amount: int, rate: int, scale: int, periods: int) -> int:
        for _ in range(periods):
            amount = amount * rate // scale
        return amount


__all__ = ["IMPLEMENTATION", "compound"]
