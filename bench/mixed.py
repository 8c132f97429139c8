"""Times the glmm package on one model. Prints the seconds, the log-likelihood, then each
estimate and each standard error.

Usage: mixed.py FILE FORMULA FAMILY OFFSET FACTOR...
"""

import statistics
import sys
import time

import glmm
import pandas as pd


def main(path: str, formula: str, family: str, offset: str, *factors: str) -> None:
    data = pd.read_csv(path, dtype={name: "category" for name in factors})
    offsets = data[offset].to_numpy() if offset in data else None
    seconds = []
    for _ in range(3):
        start = time.perf_counter()
        # Its other defaults add tests that need more fits.
        fit = glmm.fit(
            data, formula, family, offset=offsets, satterthwaite=False, anova_test="Wald"
        )
        seconds.append(time.perf_counter() - start)
    print(statistics.median(seconds), fit.loglik, *fit.beta, *fit.se)


main(*sys.argv[1:])
