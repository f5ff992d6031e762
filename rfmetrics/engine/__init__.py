"""What a metric is, and how a call of one runs. A new metric needs only these names."""

from rfmetrics.engine.call import Call, Settled
from rfmetrics.engine.metric import Metric, Options
from rfmetrics.engine.plan import Plan, evaluate, prepare, run, score_curves, score_vectors
from rfmetrics.engine.source import score_frame

__all__ = [
    "Call",
    "Metric",
    "Options",
    "Plan",
    "Settled",
    "evaluate",
    "prepare",
    "run",
    "score_curves",
    "score_frame",
    "score_vectors",
]
