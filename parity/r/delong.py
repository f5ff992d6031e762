"""Our ``delong()`` as the calls to pROC that give the same table."""

from typing import Any

from parity.values import Call, Column, Text

_LABELS = {".metric": "roc_auc", ".estimator": "binary"}


def as_proc(call: Call) -> Call:
    """The call must name its `event_level` by the label."""
    frame, truth, *models = call.args
    event, level = call.options["event_level"], call.options.get("level", 0.95)
    controls = tuple(name for name in frame.columns[truth.name].levels if name != event)
    sides = {"levels": Text((*controls, event)), "direction": "<"}
    curves = tuple(Call("pROC::roc", (truth, model), sides) for model in models)
    sided = {name: x for name, x in call.options.items() if name == "alternative"}
    table = _interval(curves[0], level) if len(curves) == 1 else _test(curves, level, sided)
    return Call("base::with", (frame, table))


def _interval(curve: Call, level: float) -> Call:
    interval = Call("pROC::ci.auc", (curve,), {"conf.level": level, "method": "delong"})
    variance = Call("pROC::var", (curve,), {"method": "delong"})
    columns = {
        ".estimate": _element("interval", 2),
        ".std_err": Call("base::sqrt", (variance,)),
        ".lower": _element("interval", 1),
        ".upper": _element("interval", 3),
    }
    return _table(Call("base::list", (), {"interval": interval}), columns)


def _test(curves: tuple[Call, ...], level: float, sided: dict[str, str]) -> Call:
    test = Call("pROC::roc.test", curves, {"method": "delong", "paired": True, "conf.level": level, **sided})
    first, second = _element("estimate", 1), _element("estimate", 2)
    # The test gives no standard error, but its interval is so many of them wide.
    errors = Call("stats::qnorm", (Call("base::c", ((1 - level) / 2, (1 + level) / 2)),))
    columns = {
        ".estimate": _operation("-", first, second),
        ".std_err": _operation("/", Call("base::diff", (Column("conf.int"),)), Call("base::diff", (errors,))),
        ".lower": _element("conf.int", 1),
        ".upper": _element("conf.int", 2),
        ".statistic": _element("statistic", 1),
        ".p_value": Column("p.value"),
        ".first": first,
        ".second": second,
    }
    return _table(test, columns)


def _table(scope: Call, columns: dict[str, Any]) -> Call:
    return Call("base::with", (scope, Call("base::list2DF", (Call("base::list", (), _LABELS | columns),))))


def _element(name: str, position: int) -> Call:
    return Call("base::.subset2", (Column(name), position))


def _operation(sign: str, *operands: Call) -> Call:
    return Call("base::do.call", (sign, Call("base::list", operands)))
