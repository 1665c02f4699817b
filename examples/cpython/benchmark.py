"""Multiplies, divides and rounds 100,000 times, with whichever decimal Python finds."""

import decimal
import sys
import time

price, rate, cent = decimal.Decimal("19.99"), decimal.Decimal("1.0725"), decimal.Decimal("0.01")
start = time.perf_counter()
total = sum((price * count / rate).quantize(cent) for count in range(100_000))
seconds = time.perf_counter() - start
print(f"{total} from {'_pydecimal' if '_pydecimal' in sys.modules else '_decimal'}, in {seconds:.3f} seconds")
