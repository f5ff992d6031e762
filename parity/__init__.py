"""Proof that rfmetrics gives R's answers, and tools to hold your own results to R's."""

from parity.testing import assert_matches_r

__all__ = ["assert_matches_r"]
