"""The message for a component that a result lacks."""

import re
from collections.abc import Callable, Mapping

from rfmetrics.rbase.call_site import Access, CallSite
from rfmetrics.rbase.conditions import listing


def bare(name: object) -> str:
    """A name less its case and punctuation, in which R and Python differ."""
    return re.sub(r"[\W_]", "", str(name)).lower()


def no_attribute(name: str, message: str) -> AttributeError:
    """Without `obj`, Python adds no guess of its own, which may be another measure."""
    return AttributeError(message, name=name, obj=None)


def no_member(result: object, name: str, advice: Callable[[Access], str]) -> AttributeError:
    """For ``result.name``."""
    start, site = f"{type(result).__name__!r} object has no attribute {name!r}.", CallSite()
    if name.startswith("_") or not site.looks_up:
        return AttributeError(start)
    return no_attribute(name, f"{start} {advice(site.access(name, result, 'result'))}")


def no_key(result: Mapping[str, object], name: object) -> KeyError:
    """For ``result[name]``. The error's argument stays the key, as a dict's is."""
    error = KeyError(name)
    error.add_note(component_advice(result, Access(CallSite().name_of(result) or "result", [str(name)])))
    return error


def component_advice(result: Mapping[str, object], access: Access) -> str:
    """Also for R's ``result.err.rate``."""
    known = {bare(key): key for key in result}
    for count in range(len(access.names), 0, -1):
        if (key := known.get(bare("".join(access.names[:count])))) is not None:
            return f"Use: {access.owner}[{key!r}]"
    # Similar names are different measures, so none is singled out.
    return f"Its components are {listing(result, 60)}."
