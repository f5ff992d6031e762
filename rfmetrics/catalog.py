"""Every metric. Sets, the command line, the reference, parity and the invariant tests read this."""

import rfmetrics.beyond.calibration
import rfmetrics.beyond.gmean
import rfmetrics.beyond.partial_auc
import rfmetrics.beyond.risk
import rfmetrics.beyond.thresholds
import rfmetrics.beyond.uno
import rfmetrics.npel
import rfmetrics.rfsrc.concordance
import rfmetrics.rfsrc.imbalanced
import rfmetrics.rfsrc.survival
import rfmetrics.yardstick  # noqa: F401  (importing a front registers its functions)
from rfmetrics.engine.metric import REGISTRY

METRICS = REGISTRY
