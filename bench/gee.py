"""Times statsmodels' GEE on the file that bench/gee.R writes: seconds, then volume's estimate and error."""
import sys
import time

import pandas as pd
import statsmodels.api as sm

data = pd.read_csv(sys.argv[1], dtype={"stage": "category"})
structure = {"independence": sm.cov_struct.Independence, "exchangeable": sm.cov_struct.Exchangeable}
seconds = []
for _ in range(3):
    start = time.perf_counter()
    fit = sm.GEE.from_formula(
        "died ~ volume + age + female + charlson + stage", "surgeon", data,
        family=sm.families.Binomial(), cov_struct=structure[sys.argv[2]](),
    ).fit()
    error = fit.bse["volume"]
    seconds.append(time.perf_counter() - start)
print(sorted(seconds)[1], fit.params["volume"], error)
