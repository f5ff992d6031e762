"""A forest's result, which prints as it does in R."""

from html import escape

from rfmetrics.docstrings import documented
from rfmetrics.rbase.described import RDict


class Forest(RDict):
    """What ``rfsrc()`` or its ``predict()`` returns: a dict with R's names, that prints as ``print(o)`` does.

    It can be built from any components, and prints the lines that they allow. Without an `r_class`, one
    with 'predicted' or 'survival' and no out-of-bag version of either stands for a test set.

    Examples
    --------
    >>> import rfmetrics as rf
    >>> rf.Forest({"family": "regr", "ntree": 50, "yvar": [1, 2, 6], "predicted.oob": [2, 2, 4]})
                             Sample size: 3
                         Number of trees: 50
                                Analysis: RF-R
                                  Family: regr
                         (OOB) R squared: 0.76190476
       (OOB) Requested performance error: 1.66666667
    """

    @documented
    def report(self, outcome_target: str | None = None) -> str:
        """The text of R's ``print(o)``.

        Parameters
        ----------
        outcome_target : str
            Which response of a multivariate forest to report on.

        Returns
        -------
        str
            The forest's settings and its errors, as R lays them out.
        """
        from rfmetrics.rfsrc.forest_report import report  # reading a file needs none of the metrics

        return report(self, outcome_target)

    def __repr__(self) -> str:
        return self.report()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"
