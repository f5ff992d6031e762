"""`python -m parity capture`. The tests that it writes import `Capture` and nothing else from here."""

from parity.capture.stored import Capture

__all__ = ["Capture"]
