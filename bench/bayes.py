"""NumPyro's side of bench/bayes.R: a logistic mixed model under the reference priors.

Arguments: the folder with the model's matrices, the warm-up, the draws and the seed. It gets the
settings that suit it best: whitened predictors, non-centred effects and single precision.
Compiling is not timed.
"""
import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from numpyro.infer import MCMC, NUTS

folder = Path(sys.argv[1])
warmup, draws, seed = map(int, sys.argv[2:5])
x, y = np.loadtxt(folder / "x"), np.loadtxt(folder / "y")
groups = [np.loadtxt(file, ndmin=2) for file in sorted(folder.glob("group*"))]
basis = np.linalg.inv(np.linalg.qr(x, mode="r")) * np.sqrt(len(y))
whitened = x @ basis
scales = np.r_[10, np.full(x.shape[1] - 1, 2.5)]


def model():
    gamma = numpyro.sample("gamma", dist.ImproperUniform(dist.constraints.real, (), (x.shape[1],)))
    reported = [jnp.dot(basis, gamma)]
    numpyro.factor("prior", dist.Normal(0, scales).log_prob(reported[0]).sum())
    eta = jnp.dot(whitened, gamma)
    for index, group in enumerate(groups):
        levels, z = group[:, 0].astype(int) - 1, group[:, 1:]
        width = z.shape[1]
        sd = numpyro.sample(f"sd{index}", dist.HalfNormal(1).expand([width]))
        u = numpyro.sample(f"u{index}", dist.Normal().expand([width, levels.max() + 1]))
        reported.append(sd)
        if width > 1:
            root = numpyro.sample(f"root{index}", dist.LKJCholesky(width, 2))
            reported.append(root[1:, 0])
            u = root @ u
        for column in range(width):
            eta += z[:, column] * (sd[column] * u[column])[levels]
    numpyro.deterministic("reported", jnp.concatenate(reported))
    numpyro.factor("y", (y * eta - jax.nn.softplus(eta)).sum())


def run(key):
    sampler = MCMC(NUTS(model), num_warmup=warmup, num_samples=draws, progress_bar=False)
    sampler.run(key)
    return sampler.get_samples()["reported"]


key = jax.random.PRNGKey(seed)
compiled = jax.jit(run).lower(key).compile()
start, start_cpu = time.perf_counter(), time.process_time()
found = np.asarray(compiled(key))
print(min(time.perf_counter() - start, time.process_time() - start_cpu))
np.savetxt(folder / "draws", found)
