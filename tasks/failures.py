"""How a flow or task ends on bad input."""

import functools

from prefect.states import Failed

from polyevent import PolyeventError


def without_traceback(function):
    """A `PolyeventError` becomes a failed state that shows only its message."""

    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        try:
            return function(*args, **kwargs)
        except PolyeventError as error:
            return Failed(message=str(error), data=error)

    return wrapper
