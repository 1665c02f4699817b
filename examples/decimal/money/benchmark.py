"""Compounds interest each second for 100 days."""

import time

from money import fixed

SCALE = 10**18

start = time.perf_counter()
balance = fixed.compound(SCALE, SCALE + 1_585_489_599, SCALE, 100 * 86_400)
print(f"{balance} from {fixed.IMPLEMENTATION}, in {time.perf_counter() - start:.3f} seconds")
