"""Each job's own settings, and nothing more: a job re-runs exactly when these change.

The Snakefile imports this, on a cluster once per job, so it loads no torch and uses no network.
"""

from layershift.plan.whole import Plan

__all__ = ["Plan"]
