"""Anything a user passes becomes validated arrays here. Every refusal of bad data lives in this package."""
