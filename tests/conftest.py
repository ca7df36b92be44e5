import os
import re

from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# offbench does not fall back to the CPU beside a GPU, so tests see a machine without one.
os.environ["OFFBENCH_SYSROOT"] = os.devnull
for name in list(os.environ):
    if re.fullmatch(r"(NVIDIA|AMD)_VISIBLE_DEVICES|(SLURM|FLUX)_JOB_ID|(PBS|LSB)_JOBID", name):
        del os.environ[name]
os.environ.pop("KUBERNETES_SERVICE_HOST", None)
