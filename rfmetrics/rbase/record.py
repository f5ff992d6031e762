"""R's named list."""

from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from typing import Any, NoReturn

import pandas as pd

from rfmetrics.rbase import markup
from rfmetrics.rbase.components import component_advice, no_key, no_member
from rfmetrics.rbase.missing import is_nan
from rfmetrics.rbase.printing import format_value

_MOST_COMPONENTS = 40


class Record(Mapping[str, Any]):
    """A frozen named list: ``r["pr.auc"]`` and ``r.pr_auc`` are the same component. It prints as in R.

    Parameters
    ----------
    components : mapping
        The values, by name. ``dict(record)`` gives them back in a form that can be changed.

    Examples
    --------
    >>> import rfmetrics as rf
    >>> rf.Record({"pr.auc": 0.5}).pr_auc
    0.5
    """

    _components: dict[str, Any]

    def __init__(self, components: Mapping[str, Any]) -> None:
        self.__dict__["_components"] = dict(components)

    def __getitem__(self, name: str) -> Any:
        if name not in self._components:
            raise no_key(self, name)
        return self._components[name]

    def __contains__(self, name: object) -> bool:
        return name in self._components

    def get(self, name: str, default: Any = None) -> Any:
        """A component, if the result has it.

        Parameters
        ----------
        name : str
            The component's name, as R spells it.
        default : object, optional
            What to give if there is none.

        Returns
        -------
        object
            The component, or `default`.
        """
        return self._components.get(name, default)

    def __iter__(self) -> Iterator[str]:
        return iter(self._components)

    def __len__(self) -> int:
        return len(self._components)

    def __getattr__(self, attribute: str) -> Any:
        # Read through __dict__: while unpickling there are no components yet.
        for name, value in self.__dict__.get("_components", {}).items():
            if name.replace(".", "_") == attribute:
                return value
        raise no_member(self, attribute, partial(component_advice, self))

    def __setattr__(self, attribute: str, value: object) -> NoReturn:
        raise AttributeError("A result is frozen. Make an editable copy with dict(result).")

    def __delattr__(self, attribute: str) -> NoReturn:
        self.__setattr__(attribute, None)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name.replace(".", "_") for name in self)]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Mapping):
            return NotImplemented
        return list(self) == list(other) and all(_same(self[name], other[name]) for name in self)

    def __repr__(self) -> str:
        return "\n\n".join(f"${name}\n{format_value(value)}" for name, value in self.items())

    def _repr_html_(self) -> str:
        rows = [
            (markup.text(name), value._repr_html_() if isinstance(value, Record) else markup.component(value))
            for name, value in islice(self.items(), _MOST_COMPONENTS)
        ]
        return markup.page(markup.listed(rows), markup.more(len(self) - len(rows), "components"))


def _same(ours: Any, theirs: Any) -> bool:
    if isinstance(ours, pd.Series | pd.DataFrame):
        return bool(ours.equals(theirs))
    same = (ours == theirs) | ((ours != ours) & (theirs != theirs) & (is_nan(ours) == is_nan(theirs)))
    return bool(same.all() if hasattr(same, "all") else same)
