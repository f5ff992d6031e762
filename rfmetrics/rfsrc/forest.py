"""A forest's result, which prints as it does in R."""

from typing import TYPE_CHECKING, NoReturn

from rfmetrics.docstrings import documented
from rfmetrics.rbase import markup
from rfmetrics.rbase.call_site import Access
from rfmetrics.rbase.components import component_advice, no_key, no_member
from rfmetrics.rbase.described import RDict

_MOST_LINES = 40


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
        head, _, rest = self.report().partition("\n\n")
        lines = [line.strip().partition(": ") for line in head.split("\n")]
        rows = [(markup.text(label), markup.text(value)) for label, _, value in lines[:_MOST_LINES]]
        paragraphs = [
            markup.preformatted(paragraph) for paragraph in rest.split("\n\n")[:_MOST_LINES] if paragraph
        ]
        return markup.page(markup.listed(rows), *paragraphs)

    def __missing__(self, name: str) -> NoReturn:
        raise no_key(self, name)

    if not TYPE_CHECKING:  # a type checker would take it to mean that any attribute exists

        def __getattr__(self, name):
            raise no_member(self, name, self._advice)

    def _advice(self, access: Access) -> str:
        name, predict = access.names[0], access.as_function("rf.predict", "newdata")
        if name in ("predict", "predict_proba"):
            part = "class" if name == "predict" and self.get("family") == "class" else "predicted"
            return f"Use: {predict}[{part!r}]"
        if name in ("score", "fit", "classes_"):
            return f"For scikit-learn's methods, use: rf.as_estimator({access.owner})"
        if name == "feature_importances_":
            return f"R's VIMP, which is not scikit-learn's impurity, is rf.get_mv_vimp({access.owner})."
        if name in ("summary", "print"):
            return f"Use: {access.owner}.report()"
        return component_advice(self, access)
